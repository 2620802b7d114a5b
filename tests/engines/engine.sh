#!/bin/sh
# A UCI engine that moves its knight out and back, so that a game from the start is drawn at its eighth ply.
# A test's script follows, and may redefine the hooks.
on_go() { answer; }
on_quit() { exit 0; }
score=0

answer() {
    # shellcheck disable=SC2086
    set -- ${played#position startpos}
    case $(($# > 0 ? ($# - 1) % 4 : 0)) in
    0) best=g1f3 ;;
    1) best=g8f6 ;;
    2) best=f3g1 ;;
    3) best=f6g8 ;;
    esac
    printf 'info depth 12 score cp %s nodes 5 pv %s \r\n\nbestmove %s \n' "$score" $best $best
}

# Succeeds only the first time, in whichever process that is.
once() { (set -C && true >once) 2>/dev/null; }

play() {
    printf 'A banner\n\n'
    while read -r line; do
        echo "$line" >>"$0.heard"
        case $line in
        uci) printf 'id name Script\noption name Hash type spin default 16 min 1 max 64\nuciok\n' ;;
        isready) echo readyok ;;
        position*) played=$line ;;
        go*) on_go ;;
        quit) on_quit ;;
        esac
    done
    sleep 600
}
