#!/usr/bin/env bats
# A student takes a later handout, as a tarball or from a template repository.
# shellcheck disable=SC2016  # a mock program is in single quotes
load helpers
load handouts

LAB=labs/04-pinned-memory
OTHER=labs/02-saxpy

# Makes three handouts: first, second, and "plain", which is the first with its files in place and no manifest.
setup_file() {
    enter_repository "$BATS_FILE_TMPDIR/kit"
    echo '#error this file was removed from the kit' >grader/removed.c
    commit 'Add a source'
    make -s handout LABS="2 4"
    cp build/handout.tar.gz ../first.tar.gz

    make -s -C build/handout starters
    rm -r build/handout/{starters,build,common/manifest}
    mv build/handout/{START-HERE,README}.md
    tar -C build -czf ../plain.tar.gz handout

    git rm -q grader/removed.c
    echo '// fixed' | tee -a "$LAB"/{lab04.cu,main.cu} "$OTHER/lab02.cu" demos/race/race.cu
    echo 'card = t4' >>course.conf
    commit 'Fix the starters'
    make -s handout LABS="2 4 14"
    cp build/handout.tar.gz ../second.tar.gz
}

setup() {
    mkdir "$BATS_TEST_TMPDIR/a b"
    cd "$BATS_TEST_TMPDIR/a b" || return
}

unpack() {
    tar -xzf "$BATS_FILE_TMPDIR/$1.tar.gz" --strip-components=1
}

do_work() {
    WORK=("$LAB"/{lab04.cu,answers.md} README.md demos/race/race.cu .gitignore)
    echo '// mine' | tee -a "${WORK[@]}"
    sha256sum "${WORK[@]}" >../work
}

has_work_and_fixes() {
    sha256sum -c ../work
    grep -x '// fixed' "$LAB/main.cu"
    grep -x '// fixed' "$OTHER/lab02.cu"
    grep -x 'card = t4' course.conf
    [[ -s labs/14-openacc/lab14.c && ! -e grader/removed.c ]]
    grep -F '#error' set-aside/*/grader/removed.c
}

@test "unpacking keeps the student's files, and takes every fix" {
    unpack first
    run -0 make
    says "Created $LAB/lab04.cu"
    grep -x 'marks = sim' course.conf
    do_work
    echo '// my experiment' >>"$LAB/main.cu"
    make -s starters

    unpack second
    run -0 make starters
    says "Kept your $LAB/lab04.cu" "Updated $OTHER/lab02.cu" "The update replaced $LAB/main.cu"
    has_work_and_fixes
    grep -x '// my experiment' set-aside/*/"$LAB/main.cu.yours"

    echo 'card = a100' >>course.conf
    unpack second
    run -0 make starters
    never_says Kept
    grep -x 'card = a100' course.conf
}

@test "the same holds over a handout that had its starters in place" {
    unpack plain
    do_work
    unpack second
    make -s starters
    has_work_and_fixes
}

@test "work that was done in the starter itself is not lost" {
    unpack first
    echo '// mine' >>"starters/$LAB/lab04.cu.starter"
    make -s starters
    unpack second
    make -s starters
    grep -x '// mine' "$LAB/lab04.cu"
}

@test "the Colab notebook's cell takes an update" {
    mkdir handout && cd handout
    unpack first
    make -s starters
    do_work
    cp "$BATS_FILE_TMPDIR/second.tar.gz" ../handout.tar.gz

    jq -r 'first(.cells[] | select(.cell_type == "code")) | .source | add' docs/colab.ipynb |
        sed 's/^[!%]//; s|/content|..|g' | bash -e
    has_work_and_fixes
}

@test "a repository takes an update with no conflict, with or without the template's history" {
    local earlier way
    for earlier in first plain; do
        mkdir "$earlier" && cd "$earlier"
        mkdir template && cd template
        git init -q && unpack "$earlier" && commit first
        git clone -q . ../pull
        git clone -q . ../unrelated
        unpack second && commit second

        for way in pull unrelated; do
            cd "../$way"
            [[ $way == pull ]] || { rm -rf .git && git init -q; }
            make -s starters
            do_work
            commit work
            if [[ $way == pull ]]; then
                git pull -q --no-rebase --no-edit
                make -s starters
            else
                git fetch -q ../template
                git show FETCH_HEAD:common/make/take-update | bash
            fi
            commit update
            has_work_and_fixes
            git grep -q '// mine' HEAD -- "$LAB/lab04.cu"
        done
        cd ../..
    done
}

@test "an update from a template refuses to replace a change that is not committed" {
    mkdir template student
    (cd template && git init -q && unpack second && commit second)
    cd student
    git init -q && unpack first && commit first
    echo '// mine' >>"$LAB/main.cu"

    git fetch -q ../template
    run -1 bash <(git show FETCH_HEAD:common/make/take-update)
    says 'Commit your changes' "$LAB/main.cu"
    grep -x '// mine' "$LAB/main.cu"
}

@test "a handout builds and marks on its own, and a fix that is older than the build is built" {
    unpack first
    make -s build/objects/common/base/text.o
    rm "$LAB/lab04.cu"

    cp -a "$BATS_FILE_TMPDIR/kit" ../kit
    echo 'int the_fix;' >>../kit/common/base/text.c
    make -s -C ../kit handout LABS=4
    tar -C ../kit/build --mtime=2001-01-01 -czf ../third.tar.gz handout
    tar -xzf ../third.tar.gz --strip-components=1

    run -2 ./grade 4 --solution
    says "Created $LAB/lab04.cu" 'no solutions'
    nm build/grader | grep -w the_fix
    cp "../kit/solutions/04-pinned-memory/lab04.cu" "$LAB/"
    run -0 ./grade 4
    says 100/100

    # Unpacking the same files again builds nothing, and make clean knows everything that was built.
    tar -xzf ../third.tar.gz --strip-components=1
    run -0 make lab04
    never_says ' cc '
    make -s clean
    run -1 grep -vE '^(handout-state|progress|venv|.*\.lock)$' <(ls build)
}

@test "the workflow's script fails only for a lab that the push worked on" {
    unpack second
    printf '#!/bin/sh\ngrep -qs solved labs/$1-*/lab$1.cu && echo 100/100\n' >grade
    git init -q && commit start

    make -s starters
    echo '// solved' >>"$LAB/lab04.cu"
    commit solve
    run -0 env BEFORE=HEAD~1 GITHUB_STEP_SUMMARY=../summary grader/grade-push
    grep -q 100/100 ../summary

    echo '// begun' >>"$OTHER/lab02.cu"
    commit begin
    run -1 env BEFORE=HEAD~1 grader/grade-push
}
