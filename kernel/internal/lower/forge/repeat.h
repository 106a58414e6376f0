// TRAMPOLINES expands to TRAMPOLINE(i) for each i below trampolineCount.
#define X4(i) TRAMPOLINE(i); TRAMPOLINE(i+1); TRAMPOLINE(i+2); TRAMPOLINE(i+3)
#define X16(i) X4(i); X4(i+4); X4(i+8); X4(i+12)
#define X64(i) X16(i); X16(i+16); X16(i+32); X16(i+48)
#define X256(i) X64(i); X64(i+64); X64(i+128); X64(i+192)
#define X1024(i) X256(i); X256(i+256); X256(i+512); X256(i+768)
#define X4096(i) X1024(i); X1024(i+1024); X1024(i+2048); X1024(i+3072)
#define X16384(i) X4096(i); X4096(i+4096); X4096(i+8192); X4096(i+12288)
#define TRAMPOLINES X16384(0); X16384(16384)
