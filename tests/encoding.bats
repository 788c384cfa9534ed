#!/usr/bin/env bats
# Source files in encodings where the last byte of a character can be a backslash.
load helpers

setup() {
    file=$BATS_TEST_TMPDIR/program.cu
}

# Writes a program around the given lines. It compiles even if one of them is lost.
program() {
    printf '#include <stdio.h>\nint main(void) {\nint n = 1;\n%b\nprintf("n is %%d", n);\n}\n' "$1" >"$file"
}

@test "a comment that would swallow a line of code is named, in Shift-JIS, GBK and Big5" {
    for ending in '\x95\x5c\n' '\xd5\x5c\r\n' '\xb3\x5c  \n'; do
        program "// $ending n = 2;"
        run -2 build/simgpu run "$file"
        says Shift-JIS 'comment on line 4' 'treats line 5' 'UTF-8'
        run -0 build/grader --explain "$file"
        says 'comment on line 4'
    done
}

@test "the grader names such a comment too" {
    grade_json 4 --file "$(variant $'// \x95\x5c\nn += 0;')"
    [ "$status" -eq 1 ]
    holds '.message | contains("Shift-JIS")'
}

@test "such a comment is accepted where it swallows no code" {
    program '// \x95\x5c\n\n// \x95\x5c\r\n  // more\n// \x95\x5c\n/* more */\n/* \x95\x5c */ n = 2; // \x95\x5c.'
    run -0 build/simgpu run "$file"
    says 'n is 2'
}

@test "a real backslash after a UTF-8 character is not blamed on the encoding" {
    program '// \xe8\xa1\xa8\x5c\nmore of the comment'
    run -0 build/grader --explain "$file"
    [ -z "$output" ]
}

@test "a string that loses its closing quote is named" {
    program 'puts("\x93\xfa\x95\x5c");'
    run -0 build/grader --explain "$file"
    says Shift-JIS 'string on line 4'
}
