#include "textflag.h"
#include "repeat.h"

// DX is the closure register, and R12 carries no argument.
TEXT dispatch<>(SB), NOSPLIT|NOFRAME, $0-0
	LEAQ ·closures(SB), R12
	MOVQ (R12)(DX*8), DX
	MOVQ (DX), R12
	JMP  R12

#define TRAMPOLINE(i) PCALIGN $16; MOVL $(i), DX; JMP dispatch<>(SB)

TEXT trampolines<>(SB), NOSPLIT|NOFRAME, $0-0
	TRAMPOLINES

TEXT ·trampoline(SB), NOSPLIT, $0-16
	MOVQ i+0(FP), AX
	SHLQ $4, AX
	LEAQ trampolines<>(SB), BX
	ADDQ BX, AX
	MOVQ AX, ret+8(FP)
	RET
