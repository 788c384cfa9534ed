#!/usr/bin/env bats
# What make check-gpu records when things go wrong. Every program here is a mock; tests/kit.bats runs the real ones.
# shellcheck disable=SC2016  # the mocks' bodies are expanded when they run
load helpers

mock() { # a path, and the body of its script
    mkdir -p "$(dirname "$1")"
    printf '#!/bin/sh\n%s\n' "$2" >"$1"
    chmod +x "$1"
}

handout() {
    printf '%s\n' '```console gpu' "${@/#/$ }" '```' >labs/01-mock/README.md
}

setup() {
    cp -R --parents tests/gpu tests/tools "$BATS_TEST_TMPDIR"
    cd "$BATS_TEST_TMPDIR" || return
    mkdir -p labs/01-mock build/cuda/include
    echo 'CUDA_RELEASE := 13.0' >build/config.mk
    PATH=$PWD/bin:$PATH

    for tool in make ncu compute-sanitizer; do
        mock bin/$tool 'echo "${0##*/} $*" >>calls'
    done
    mock build/doctor/launch 'echo Mock T4'
    mock tests/gpu/which-model 'echo t4'
    mock build/simgpu 'echo "run: 0.5 ms (modelled)"; build/lab01-solution'
    mock build/lab01-solution 'echo "With n=1, the output is right."; echo "Checksum 7"'
    mock grade 'case "$*" in *--solution*) score=100 ;; *) score=${STARTER:-10} ;; esac
cat <<END
  "version": 1, "lab": "lab01", "status": "${STATUS:-graded}", "score": $score, "max_score": 100,
  "device": {"kind": "gpu"},
    {"id": "fast", "status": "passed", "speed": ${SPEED-0.9}, "target": 0.5},
    {"time_us": ${TIME-400.000}, "yardstick": false, "timing": "measured", "case": "n=1 repeats=9", "region": "run"}
END'
    handout 'ncu build/lab01'
}

# Runs the check, expecting a status, and leaves its rows in $output.
check() {
    run "$1" tests/gpu/check lab01
    run cat results/mock-t4.csv
}

@test "a sound run is ok, and does not need bash 5" {
    echo 'unset EPOCHSECONDS EPOCHREALTIME' >bash4
    BASH_ENV=$PWD/bash4 check -0
    says starter,10,,ok solution,100,,ok fast,0.9,,ok run,400.000,500,ok solution,,,identical memcheck,,,ok commands,,,ok
}

@test "every ncu leaves the clocks alone, whatever the page says" {
    handout 'ncu a' 'ncu --clock-control base b' 'true && bin/ncu --clock-control=base c' 'ncu --clock-control none d'
    check -0
    run grep ^ncu calls
    [ "$output" = "$(printf 'ncu --clock-control none %s\n' a b c d)" ]
}

@test "a handout is skipped if a tool is missing or slow, or if it has no commands" {
    handout 'ncu build/lab01' 'no-such-profiler build/lab01'
    check -0
    says commands,,,skipped

    handout
    check -0
    says commands,,,skipped

    handout 'sleep 20'
    STEP_LIMIT_S=1 check -0
    says commands,,,skipped
}

@test "a tool that fails with status 1, or profiles nothing, is a failure" {
    mock bin/ncu 'exit 1'
    mock bin/compute-sanitizer 'exit 1'
    check -1
    says commands,,,FAIL memcheck,,,FAIL

    mock bin/ncu 'echo "==WARNING== No kernels were profiled."'
    check -1
    says commands,,,FAIL
}

@test "a tool is not blamed for a starter that is wrong on purpose" {
    mock bin/ncu 'test "$3" = build/lab01-solution'
    check -0
    says commands,,,ok
}

@test "a row with no value is not ok" {
    SPEED='' TIME=0.000 STATUS=compile_error check -1
    says starter,,,FAIL fast,,,FAIL run,0.000,500,FAIL

    mock build/simgpu 'exit 2'
    check -1
    says run,400.000,,FAIL output,lab01,,solution,,,FAIL
}

@test "a lab that does not build is not ok" {
    mock bin/make 'case "$*" in *solution*) exit 2 ;; esac'
    check -1
    says build,,,FAIL
}

@test "each row is written at once, in RESULTS, and earlier results are kept" {
    mkdir 'my results'
    echo first >'my results/mock-t4.csv.1'
    echo second >'my results/mock-t4.csv'
    mock bin/ncu 'cp "my results/mock-t4.csv" so-far'
    RESULTS='my results' run -0 tests/gpu/check lab01

    [ "$(cat 'my results'/mock-t4.csv.{1,2})" = $'first\nsecond' ]
    run cat so-far
    says card,toolkit solution,100,,ok racecheck,,,ok
}

@test "a starter may get 20, and no more" {
    STARTER=20 check -0
    says starter,20,,ok
    STARTER=21 check -1
    says starter,21,,FAIL
}
