hello() { printf '{"type":"hello","protocol":1,"role":"referee","name":"coin","chance":true%s}\n' "$1"; }
say() { printf '{"type":"%s","game_id":"%s",%s}\n' "$1" "$id" "$2"; }

ask() { say ask '"turns":[{"seat":0,"state":"the state","legal":["high","low"]}]'; }
over() {
    case $line in
    *'"high"'*) say over '"scores":[1,0]' ;;
    *) say over '"scores":[0,1]' ;;
    esac
}
on_start() { ask; }
on_moves() { over; }

serve() {
    while read -r line; do
        id=${line#*\"game_id\":\"}
        id=${id%%\"*}
        case $line in
        *'"type":"start"'*) on_start ;;
        *'"type":"moves"'*) on_moves ;;
        esac
    done
}

# Succeeds only the first time, in whichever process that is.
once() { (set -C && true >once) 2>/dev/null; }
