# Reads a program's id, waits for the end of its input, and kills that program and its own process group.
trap '' HUP INT QUIT TERM

# Some programs, such as `timeout`, move to a group of their own. Linux lists a process's children, which finds those.
kill_tree() {
    children=
    for list in /proc/"$1"/task/*/children; do
        ids=
        read -r ids <"$list"
        children="$children $ids"
    done
    kill -s KILL -- "-$1" "$1"
    for child in $children; do kill_tree "$child"; done
}

if read -r program; then
    read -r _
    kill_tree "$program"
fi
kill -s KILL 0
