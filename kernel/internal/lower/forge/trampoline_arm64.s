#include "textflag.h"
#include "repeat.h"

// R26 is the closure register, and R16 carries no argument.
TEXT dispatch<>(SB), NOSPLIT|NOFRAME, $0-0
	MOVD $·closures(SB), R16
	MOVD (R16)(R26<<3), R26
	MOVD (R26), R16
	JMP  (R16)

// Two instructions of four bytes each.
#define TRAMPOLINE(i) MOVD $(i), R26; JMP dispatch<>(SB)

TEXT trampolines<>(SB), NOSPLIT|NOFRAME, $0-0
	TRAMPOLINES

TEXT ·trampoline(SB), NOSPLIT, $0-16
	MOVD i+0(FP), R0
	MOVD $trampolines<>(SB), R1
	ADD  R0<<3, R1
	MOVD R1, ret+8(FP)
	RET
