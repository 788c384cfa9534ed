# What the tests of handouts and their updates share.
export GIT_AUTHOR_NAME=test GIT_AUTHOR_EMAIL=test@example.org GIT_COMMITTER_NAME=test GIT_COMMITTER_EMAIL=test@example.org
export GIT_CONFIG_GLOBAL=/dev/null

# The kit is built from nothing several times, and its speed does not matter here.
export CFLAGS=-O0

commit() {
    git add -A
    git commit -qm "$1"
}

# Goes to a copy of the kit that is a repository of its own.
enter_repository() {
    enter_copy "$1"
    git init -q
    commit start
}
