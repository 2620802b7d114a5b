# Runs in network and mount namespaces of its own: an arbiter, and two workers that reach it as two hosts would.
set -eu
fairply=$1
ip link set lo up
mount -t tmpfs none /run
worker_token=$("$fairply" token add nodes --worker --csv | tail -1 | cut -d, -f2)
"$fairply" serve --listen 0.0.0.0:7440 --submissions --cores 0 --limit worker_timeout=2s >/dev/null 2>arbiter.log &
started=$!
trap 'kill $started 2>/dev/null' EXIT

for host in 1 2; do
    ip netns add "host$host"
    ip link add "to$host" type veth peer name eth0 netns "host$host"
    ip address add "10.0.$host.1/24" dev "to$host"
    ip link set "to$host" up
    ip -n "host$host" address add "10.0.$host.2/24" dev eth0
    ip -n "host$host" link set eth0 up
    ip -n "host$host" link set lo up
    ip netns exec "host$host" "$fairply" worker --server "10.0.$host.1:7440" --token "$worker_token" --cores 2 &
    started="$started $!"
done
until [ "$(grep -c 'a worker has connected' arbiter.log)" = 2 ]; do sleep 0.05; done

for name in ada bo; do
    "$fairply" submit slow --token "$("$fairply" token add "$name" --csv | tail -1 | cut -d, -f2)"
done
"$fairply" tournament new --game nim:heaps=1-1-1-1 --ready --pairs 4 --opening-plies 0 --clock 1m --wait &
tournament=$!
until [ "$("$fairply" history --json | wc -l)" -ge 2 ]; do sleep 0.05; done
# One host loses its network, and says nothing more.
ip link set to1 down
wait $tournament
