// 30 MB of code in 40,000 functions, beside one export.
#include "support.h"

__asm__(
    ".pushsection .text\n"
    ".rept 40000\n"
    ".cfi_startproc\n"
    ".fill 748, 1, 0x90\n"
    "ret\n"
    ".balign 4\n"
    ".cfi_endproc\n"
    ".endr\n"
    ".popsection");

EXPORTS(METHOD("add", add))
