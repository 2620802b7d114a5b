# The parts of a bot that plays the first legal move. A test's script follows, and may redefine the hooks.
end='\n'
on_turn() { answer; }
on_game_over() { :; }

hello() { printf "{\"type\":\"hello\",\"protocol\":1,\"name\":\"%s\"%s}$end" "${1:-sh}" "$2"; }

answer() {
    id=${line#*\"game_id\":\"}
    ply=${line#*\"ply\":}
    first=${line#*\"legal\":\[\"}
    printf "{\"type\":\"move\",\"game_id\":\"%s\",\"ply\":%s,\"move\":\"%s\"}$end" \
        "${id%%\"*}" "${ply%%,*}" "${1:-${first%%\"*}}"
}

play() {
    while read -r line; do
        case $line in
        *'"type":"turn"'*) on_turn ;;
        *'"type":"game_over"'*) on_game_over ;;
        esac
    done
}

# Succeeds only the first time, in whichever process that is.
once() { (set -C && true >once) 2>/dev/null; }
