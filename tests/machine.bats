#!/usr/bin/env bats
# What happens to the machine never counts against the student.
load helpers

solution=solutions/04-pinned-memory/lab04.cu

# Prints an answer that runs a shell command, once, from inside `run`. There, $PPID is the answer's process.
answer_that_once() {
    variant "system(\"mkdir '$BATS_TEST_TMPDIR/once' 2>/dev/null && $1\");"
}

@test "a program that sleeps, stops itself or ignores its CPU limit is stopped" {
    run -0 build/tests/limited /bin/sleep 1000
    says 'timed out'
    run -0 build/tests/limited /bin/sh -c 'while :; do kill -STOP $$; done'
    says 'timed out'
    run -0 build/tests/limited /bin/sh -c 'trap "" XCPU; while :; do :; done'
    says 'timed out'
}

@test "a pause that is longer than the limit changes nothing" {
    local go=$BATS_TEST_TMPDIR/go
    # The program pauses the grader, as Ctrl-Z would, and then waits for as long as the pause lasts.
    build/tests/limited /bin/sh -c "kill -STOP \$PPID; until [ -e '$go' ]; do sleep 0.05; done" >"$BATS_TEST_TMPDIR/said" &
    sleep 3
    touch "$go"
    kill -CONT $!
    wait $!
    grep -x 'exited 0' "$BATS_TEST_TMPDIR/said"
}

@test "a run that is killed once is tried again" {
    # shellcheck disable=SC2016  # it is for the answer's shell
    grade_json 4 --file "$(answer_that_once 'kill -KILL $PPID')"
    holds '.score == 100'
    [ -d "$BATS_TEST_TMPDIR/once" ]
}

@test "a run that is killed every time gets no mark" {
    grade_json 4 --file "$(variant 'raise(SIGTERM);' '#include <signal.h>')"
    holds '.status == "error" and .score == null and (.message | contains("something killed the program"))'
}

@test "a compiler that is killed once is tried again, even if it has warned about a line" {
    mkdir "$BATS_TEST_TMPDIR/bin"
    cat >"$BATS_TEST_TMPDIR/bin/objcopy" <<END
#!/bin/sh
mkdir '$BATS_TEST_TMPDIR/once' 2>/dev/null && kill -KILL \$\$
exec $(command -v objcopy) "\$@"
END
    chmod +x "$BATS_TEST_TMPDIR/bin/objcopy"
    PATH=$BATS_TEST_TMPDIR/bin:$PATH grade_json 4 --file "$(variant 'int unused;')"
    holds '.score == 100'
    [ -d "$BATS_TEST_TMPDIR/once" ]
}

@test "a compiler that does not work gives no mark, not a zero" {
    NVCC_APPEND_FLAGS='-include no-such-header.h' CONFIGURED=1 grade_json 4 --file "$solution"
    holds '.status == "error" and .score == null and (.message | contains("does not work on this machine"))'
}

@test "a missing function is the answer's fault, whatever the user's language" {
    mkdir "$BATS_TEST_TMPDIR/bin"
    # The linker's words, as they are in French.
    cat >"$BATS_TEST_TMPDIR/bin/g++" <<END
#!/bin/bash
[ "\$LC_ALL" = C ] || exec 2> >(sed 's/undefined reference to/référence indéfinie vers/' >&2)
exec $(command -v g++) "\$@"
END
    chmod +x "$BATS_TEST_TMPDIR/bin/g++"
    sed 's/void teardown/void tear_down/' "$solution" >"$BATS_TEST_TMPDIR/lab04.cu"
    run --separate-stderr env "PATH=$BATS_TEST_TMPDIR/bin:$PATH" LANG=fr_FR.UTF-8 LANGUAGE=fr LC_ALL= \
        ./grade 4 --file "$BATS_TEST_TMPDIR/lab04.cu" --device sim --format json
    holds '.status == "compile_error" and (.message | contains("A function is missing"))'
}

@test "a feature that the simulator lacks gives no mark, also when it fails at compile time" {
    grade_json 4 --file "$(variant '' '__global__ void parent() { stencil<<<1, 1>>>(0, 0, 0, 0); }')"
    holds '.status == "unsupported" and .score == null and (.message | contains("dynamic parallelism"))'

    grade_json 4 --file "$(variant '' '__global__ void newer(unsigned *x) { *x = __reduce_add_sync(~0u, *x); }')"
    holds '.status == "unsupported" and .score == null and (.message | contains("newer card"))'

    grade_json 4 --file "$(variant 'cufftDestroy(0);' 'extern "C" int cufftDestroy(int);')"
    holds '.status == "unsupported" and (.message | contains("cufftDestroy"))'
}

@test "a mistake beside such a feature, or too much shared memory, is still a compile error" {
    grade_json 4 --file "$(variant 'oops();' '__global__ void parent() { stencil<<<1, 1>>>(0, 0, 0, 0); }')"
    holds '.status == "compile_error" and .score == 0'

    grade_json 4 --file "$(variant '' '__global__ void big(int *x) { __shared__ int t[20000]; t[*x] = 1; *x = t[x[1]]; }')"
    holds '.status == "compile_error" and (.message | contains("too much shared data"))'
}
