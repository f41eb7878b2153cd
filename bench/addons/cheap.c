// One function of two numbers, which throws for anything else.
#include "support.h"

EXPORTS(METHOD("add", add))
