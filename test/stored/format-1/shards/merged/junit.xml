<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="binding-fuzz" tests="3" failures="2" errors="0" skipped="0" time="1.089">
  <testsuite name="codec.native" tests="3" failures="2" errors="0" skipped="0" time="0">
    <properties><property name="seed" value="1"/><property name="complete" value="true"/></properties>
    <testcase classname="codec.native" name="add (native)" time="0"></testcase>
    <testcase classname="codec.native" name="blockCount (native)" time="0"><failure type="arithmetic" message="arithmetic: SIGFPE: integer division by zero, or of the lowest integer by -1">arithmetic: SIGFPE: integer division by zero, or of the lowest integer by -1
recurred in 3 of 3 runs

addon.blockCount(0, 0);

at codec.node+0x1340

Usual cause: An integer is divided by zero, or the lowest integer by -1.
Usual mend: Check the divisor, and throw a `RangeError`.

From the output folder: binding-fuzz replay findings/04d4b31e2ea8</failure></testcase>
    <testcase classname="codec.native" name="levelWindow (native)" time="0"><failure type="abort" message="abort: SIGABRT: abort() was called">abort: SIGABRT: abort() was called
recurred in 3 of 3 runs

addon.levelWindow(-1);

at libc.so.6+0x8a60c
at gsignal (libc.so.6+0x3bfb1)
at abort (libc.so.6+0x26471)
at codec.node+0x10b4

Usual cause: The addon or a library calls `abort()` or `std::terminate` for a condition that the caller can bring about.
Usual mend: Check for the condition first, and throw a JavaScript error.

From the output folder: binding-fuzz replay findings/2e4581fe873b</failure></testcase>
  </testsuite>
</testsuites>
