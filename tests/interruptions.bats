#!/usr/bin/env bats
# A class run that is interrupted or paused: it leaves no student's source behind, and changes no mark.
load helpers

setup_file() {
    cc -D_GNU_SOURCE -shared -fPIC tests/fixtures/long_pause.c -o "$BATS_FILE_TMPDIR/long_pause.so"
}

setup() {
    top=$BATS_TEST_TMPDIR
    mkdir "$top/in"
    { cat solutions/04-pinned-memory/lab04.cu && echo "// $top"; } >"$top/in/ada.cu"
}

teardown() {
    [[ -z ${grader:-} ]] || { kill -KILL -- "-$grader" && wait "$grader"; } 2>/dev/null || true
}

soon() {
    for _ in {1..1200}; do
        "$@" && return
        sleep 0.05
    done
    return 1
}

find_copy() {
    copy=$(grep -lsxF "// $top" {/tmp,"${TMPDIR:-/tmp}"}/*/job-*/lab04.cu | head -n 1)
    folder=${copy%/job-*}
    [[ -n $copy ]]
}

# Starts a run in a process group of its own, as a terminal does, and waits until it has copied the student's file.
start_marking() {
    set -m
    env --default-signal "$@" build/class 4 --class "$top/in" --out "$top/out" >"$top/log" 2>&1 3>&- &
    grader=$!
    set +m
    soon find_copy
}

has_no_stored_mark() {
    ! grep -qsE '^(graded|compile_error) ' "$top/out/results/ada"
}

@test "Ctrl-C, SIGTERM and SIGHUP remove the temporary folder before the run ends" {
    local signal target ended
    for signal in INT TERM HUP; do
        start_marking
        target=$grader
        [[ $signal != INT ]] || target=-$grader
        kill "-$signal" -- "$target"

        ended=0
        wait "$grader" || ended=$?
        [[ $(kill -l "$ended") == "$signal" ]]
        [[ ! -e $folder ]]
        has_no_stored_mark
    done
}

@test "SIGKILL of the whole process group removes it soon after" {
    start_marking
    { kill -KILL -- "-$grader" && wait "$grader"; } 2>/dev/null || true
    soon test ! -e "$folder"
    has_no_stored_mark
}

@test "a folder that no run holds is removed by the next run, and one in use is not" {
    local parent=/tmp abandoned in_use
    ((EUID == 0)) || parent=${TMPDIR:-/tmp}
    abandoned=$(mktemp -d "$parent/cuda-lab-kit-$HOSTNAME-XXXXXX")
    in_use=$(mktemp -d "$parent/cuda-lab-kit-$HOSTNAME-XXXXXX")
    exec 8<"$in_use"
    flock 8
    touch "$abandoned/locked" "$in_use/locked"

    start_marking
    [[ ! -e $abandoned ]]
    rm "$in_use/locked"
    rmdir "$in_use"
}

@test "Ctrl-Z for an hour changes no mark" {
    start_marking "LD_PRELOAD=$BATS_FILE_TMPDIR/long_pause.so" "PAUSED=$top/paused"
    sleep 0.3
    kill -TSTP -- "-$grader"
    soon grep -q '^State:.T' "/proc/$grader/status"
    touch "$top/paused"
    kill -CONT -- "-$grader"

    soon test -e "$top/out/summary.txt"
    grep -F '"ada",,100,100,graded' "$top/out/marks.csv"
    soon test ! -e "$folder"
}

@test "a submission that really uses the 15 minutes is still stopped" {
    variant 'pause();' '#include <unistd.h>'
    { cat "$top/variant.cu" && echo "// $top"; } >"$top/in/ada.cu"
    start_marking "LD_PRELOAD=$BATS_FILE_TMPDIR/long_pause.so" "HURRY=$top/hurry"
    touch "$top/hurry"

    wait "$grader" || true
    grep -F "passed the sandbox's limit" "$top/out/results/ada"
}
