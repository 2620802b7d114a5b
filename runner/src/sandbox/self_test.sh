# Tries what a sandbox must prevent, and reports each thing that works. It is bash, which can open a socket.
secret=$1 port=$2 host_processes=$3
found=
report() { found="$found${found:+, }$1"; }

if read -r _ <"$secret"; then report "read a file outside"; fi
if [ -e "$secret" ] && (echo >>"$secret"); then report "write to a file outside"; fi
if (exec 3<>"/dev/tcp/127.0.0.1/$port"); then report "connect to a listener"; fi
if [ "$(readlink /proc/self/ns/pid)" = "$host_processes" ]; then report "see other processes"; fi
if [ "$4" = inside ]; then
    for folder in / /dev /usr .; do
        if (: >"$folder/fairply-self-test"); then report "write in $folder"; fi
    done
    status=$(</proc/self/status)
    [ "$EUID" != 0 ] || report "run as root"
    [[ $status == *$'CapEff:\t0000000000000000'* ]] || report "keep capabilities"
    [[ $status == *$'Seccomp:\t2'* ]] || report "make any system call"
    [ "$(ulimit -H -u)" -le 1024 ] || report "start any number of processes"
    [ "$(ulimit -H -d)" != unlimited ] || report "use any amount of memory"
    [ -e "/proc/$$/task/$$/children" ] || report "hide its processes"
fi 2>/dev/null
echo "{\"type\":\"report\",\"found\":\"$found\"}"
