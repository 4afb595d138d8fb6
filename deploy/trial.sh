# shellcheck shell=bash
# What the trial scripts share. They need root, and distgraph on the PATH.
# Each trial's hosts are network namespaces with no route out, removed with all that runs in them.

work=$(mktemp -d)
examples=$(python -c 'import distgraph; print(distgraph.__path__[0])')/examples
# The script's arguments are the job to try. The default goes through every stage.
job=("$@")
(($#)) || job=(run "$examples/structures" --labels "$examples/labels.tsv")
prefix=distgraph-$$
namespaces=()

clean_up() {
    local status=$? namespace
    ((status == 0)) || tail -n 15 "$work"/*.log >&2 || true
    disown -a
    for namespace in "${namespaces[@]}"; do
        ip netns pids "$namespace" | xargs -r kill -KILL 2>/dev/null || true
        ip netns delete "$namespace"
    done
    rm -rf "$work"
}
trap clean_up EXIT
trap 'exit 1' INT TERM

new_namespace() {
    ip netns add "$prefix-$1"
    namespaces+=("$prefix-$1")
    on "$1" ip link set lo up
}

on() { ip netns exec "$prefix-$1" "${@:2}"; }

# add_host NAME ADDRESS: a host whose eth0 is plugged into the trial's switch.
add_host() {
    if ((${#namespaces[@]} == 0)); then
        new_namespace switch
        on switch ip link add bridge0 up type bridge
    fi
    new_namespace "$1"
    on switch ip link add name "$1" up master bridge0 type veth peer name eth0 netns "$prefix-$1"
    on "$1" ip address add "$2/24" dev eth0
    on "$1" ip link set eth0 up
}

passed() { echo "ok: $*"; }
failed() { echo "FAILED: $*" >&2; exit 1; }

# eventually COMMAND...: try for two minutes.
eventually() {
    local deadline=$((SECONDS + 120))
    while ((SECONDS < deadline)); do
        "$@" &>/dev/null && return
        sleep 1
    done
    failed "$*"
}

# refuses PATTERN COMMAND...: the command must fail, saying PATTERN and showing no traceback.
refuses() {
    ! "${@:2}" &>"$work/refusal.log" || failed "it succeeded: ${*:2}"
    grep -q -- "$1" "$work/refusal.log" || failed "no '$1' in its message"
    ! grep -q Traceback "$work/refusal.log" || failed "it showed a traceback"
}

# same_as_local FOLDER: its tables must be those of one process.
same_as_local() {
    [ -d "$work/local" ] || distgraph "${job[@]}" --workers 1 --out "$work/local" --quiet
    for table in "$work"/local/*.tsv; do
        cmp "$table" "$1/${table##*/}"
    done
}
