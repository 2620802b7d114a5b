# The parts of a referee. A test appends what it changes, and then `serve`.
#
# The game is a race: the seats take 1 or 2 from a pile in turn, and whoever takes the last one wins.

# More fields for the hello, each after a comma.
HELLO=
PILE=7

# The value of a field of the last message, if it is a number or a simple text.
field() {
    value=${line#*\""$1"\":}
    value=${value#\"}
    value=${value%%[\",\}]*}
}
say() { printf '{"type":"%s","game_id":"%s",%s}\n' "$1" "$id" "$2"; }
hello() { printf '{"type":"hello","protocol":1,"role":"referee","name":"race"%s}\n' "$HELLO"; }

on_start() { pile=$PILE seat=0; ask; }
on_moves() { play; }
on_stop() { :; }
on_other() { :; }
state() { state=$pile; }

ask() {
    state
    legal='"1","2"'
    [ "$pile" = 1 ] && legal='"1"'
    say ask '"turns":[{"seat":'$seat',"state":'"$state"',"legal":['$legal']}]'
}

play() {
    field move
    pile=$((pile - value))
    [ "$pile" = 0 ] && { over; return; }
    seat=$(((seat + 1) % seats))
    ask
}

over() {
    scores= index=0
    while [ $index -lt "$seats" ]; do
        scores=$scores,$((index == seat))
        index=$((index + 1))
    done
    say over '"scores":['"${scores#,}"']'
}

# Another game: in each of two rounds, two seats bid 1, 2 or 3 at the same time, and each scores its own bids.
bids() {
    on_start() { round=0 first=0 second=0; field secret; secret=$value; ask; }
    ask() {
        turn='"state":{"round":'$round'},"legal":["1","2","3"]'
        say ask '"turns":[{"seat":0,'"$turn"'},{"seat":1,'"$turn"'}],"frame":{"text":"\u001b[2Jtotals '"$first $second"'"}'
    }
    on_moves() {
        field move; first=$((first + value))
        line=${line#*\"move\":}
        field move; second=$((second + value))
        round=$((round + 1))
        [ $round = 2 ] || { ask; return; }
        say over '"scores":['$first,$second'],"detail":"The secret was '"$secret"'.","frame":{"text":"the end"}'
    }
}

# The race, with moves that are not listed.
free_text() {
    HELLO=$HELLO',"lists_moves":false'
    ask() { say ask '"turns":[{"seat":'$seat',"state":'$pile',"default":"1"}]'; }
    on_moves() {
        field move
        case $value:$pile in
            1:* | 2:[2-9]) play ;;
            *) refuse ;;
        esac
    }
    refuse() { say illegal '"seat":'$seat',"detail":"take 1 or 2"'; }
}

serve() {
    hello
    while read -r line; do
        field game_id; id=$value
        case $line in
            '{"type":"start"'*) field seats; seats=$value; on_start ;;
            '{"type":"moves"'*) on_moves ;;
            '{"type":"stop"'*) on_stop ;;
            *) on_other ;;
        esac
    done
}
