# shellcheck shell=bash disable=SC2154,SC2034 # harness.sh sets and reads the shared variables.
# sanjuro matcher, over real sockets.
at_once=3

for tool in curl openssl; do
    command -v $tool >/dev/null || {
        echo "skipped: $tool is not installed"
        exit 77
    }
done

api_key=first-key-of-the-backend
order=(-H "X-API-Key: $api_key" -d '{"client_id":7}')

# matcher [OPTION...]: sets $server to its URL.
matcher() {
    echo $api_key >api.keys
    listen matcher sanjuro matcher --listen 127.0.0.1:0 "${game[@]}" --api-key api.keys \
        --server 127.0.0.1:40000 "$@"
}

# fetch PATH [CURL_OPTION...]: prints the status, and leaves the files headers and out.
fetch() {
    curl -q -s --noproxy '*' -m 30 -D headers -o out -w '%{http_code}' "${@:2}" "$server$1"
}

# answers STATUS PATH [CURL_OPTION...]
answers() {
    equal "$(fetch "${@:2}")" "$1"
    has headers '^Cache-Control: no-store'
}

# dial: opens a bare connection, on the descriptor $socket.
dial() {
    exec {socket}<>"/dev/tcp/127.0.0.1/${server##*:}"
}

# is_served DESCRIPTOR SECONDS
is_served() {
    local line
    (printf 'GET /healthz HTTP/1.1\r\nHost: x\r\n\r\n' >&"$1") 2>/dev/null || return 1
    read -r -t "$2" -u "$1" line 2>/dev/null && [[ $line == *200* ]]
}

# certify NAME: a self-signed NAME.pem, also installed as the matcher's.
certify() {
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj "/CN=$1" \
        -addext subjectAltName=IP:127.0.0.1 -keyout tls.key -out "$1.pem" 2>/dev/null
    cp "$1.pem" tls.pem
}

# reload PATTERN: waits for the log to say so.
reload() {
    signal matcher HUP
    await matcher.err "$1"
}

# eventually STATUS PATH [CURL_OPTION...]
eventually() {
    local deadline=$((SECONDS + 30))
    until [[ $(fetch "${@:2}" || true) == "$1" ]]; do
        ((SECONDS < deadline)) || fail "$2 never gave $1"
        sleep 0.02
    done
}

# opens_with KEY_FILE: the token in the last reply.
opens_with() {
    cut -d '"' -f 4 out >token
    sanjuro inspect token --key "$1" >inspected 2>&1
}

# The key is missing, so a check that was skipped would show as status 1, and nothing is ever bound.
test_unsafe_or_senseless_options_are_refused_before_anything_is_opened() {
    local start=(sanjuro matcher --key absent --protocol-id 1 --listen) address
    for address in 0.0.0.0:0 '[::]:0'; do
        complains 2 'needs a loopback' "${start[@]}" "$address" --dev
        complains 2 'needs a loopback' "${start[@]}" "$address" --dev --tls-cert a --tls-key b
        complains 2 'off loopback give --tls-cert' "${start[@]}" "$address" --api-key a
        complains 1 absent "${start[@]}" "$address" --api-key a --behind-proxy
    done
    start+=(127.0.0.1:0)
    complains 2 'no proxy' "${start[@]}" --dev --behind-proxy
    complains 2 'nobody could get a token' "${start[@]}"
    complains 2 'go together' "${start[@]}" --dev --tls-cert a
    complains 2 'need --jwt-secret' "${start[@]}" --dev --jwt-issuer a
    complains 2 'needs --redis' "${start[@]}" --dev --redis-password a
    complains 2 'needs --server' "${start[@]}" --dev --capacity 1
    complains 2 'token-lifetime' "${start[@]}" --dev --token-lifetime never
    complains 2 'request-timeout' "${start[@]}" --dev --request-timeout 0
}

test_bad_files_are_named_with_the_cause() {
    local start=(sanjuro matcher "${game[@]}" --listen 127.0.0.1:0 --duration 1ms)
    printf '%s\nshort\n' $api_key >keys
    complains 1 'keys:2: .*16 characters' "${start[@]}" --api-key keys
    complains 1 'keys: must hold one line' "${start[@]}" --jwt-secret keys
    complains 1 'keys: has no .*PUBLIC KEY' "${start[@]}" --jwt-public-key keys
    echo >empty
    complains 1 'empty: has no API key' "${start[@]}" --api-key empty
    complains 1 'empty: is empty' "${start[@]}" --jwt-secret empty
    certify old
    certify new
    complains 1 'holds a private key' "${start[@]}" --jwt-public-key tls.key
    openssl pkey -in tls.key -pubout -out public.pem
    complains 1 'is a PEM key' "${start[@]}" --jwt-secret public.pem
    complains 1 'not a PEM certificate and its key' "${start[@]}" --dev --tls-cert old.pem \
        --tls-key tls.key
    openssl genrsa 1024 2>/dev/null | openssl pkey -pubout -out weak.pem
    complains 1 '2048 bits' "${start[@]}" --jwt-public-key weak.pem
}

test_keys_are_taken_up_to_their_limits_and_no_further() {
    local start=(sanjuro matcher "${game[@]}" --listen 127.0.0.1:0 --duration 1ms)
    printf 'fifteen-letters\n' >keys
    complains 1 'keys:1: .*16 characters' "${start[@]}" --api-key keys
    printf 'sixteen-bytes-%s\n' {10..26} >keys
    complains 1 'keys: has more than 16 API keys' "${start[@]}" --api-key keys

    certify login
    openssl pkey -in tls.key -pubout -out one.pem
    cat one.pem{,,,,,,,} >eight.pem
    cat one.pem eight.pem >nine.pem
    echo 'a secret of thirty-two bytes or more' >secret
    start+=(--jwt-public-key)
    complains 1 'more than 8 JWT keys' "${start[@]}" nine.pem
    complains 1 'more than 8 JWT keys' "${start[@]}" eight.pem --jwt-secret secret

    head -n 16 keys >sixteen
    listen matcher sanjuro matcher --listen 127.0.0.1:0 "${game[@]}" --api-key sixteen \
        --jwt-public-key eight.pem --server 127.0.0.1:40000
    answers 200 /v1/tokens -H 'X-API-Key: sixteen-bytes-25' -d '{"client_id":7}'
    answers 401 /v1/tokens -H 'X-API-Key: sixteen-bytes-26' -d '{"client_id":7}'
}

test_no_reply_may_be_cached_and_each_has_the_headers_of_its_status() {
    matcher
    answers 200 /v1/tokens "${order[@]}"
    opens_with game.key
    answers 200 /match/1/7 -H "X-API-Key: $api_key"
    has headers '^Content-Type: application/text'
    equal $(($(wc -c <out))) 2732
    answers 200 /healthz
    answers 200 /healthz --head
    answers 200 /metrics
    answers 400 /v1/tokens "${order[@]}" -d '}'
    answers 401 /v1/tokens -d ''
    has headers '^WWW-Authenticate: Bearer' '^Content-Type: application/json'
    answers 404 /
    answers 405 /v1/tokens
    has headers '^Allow: POST'
    answers 503 /v1/tokens -H "X-API-Key: $api_key" -d '{"client_id":7,"pool":"none"}'
    has headers '^Retry-After: 1'
    complains 1 'already in use' sanjuro matcher --listen "${server#*//}" "${game[@]}" --dev
}

test_space_around_a_header_value_is_no_part_of_it() {
    matcher
    answers 200 /match/1/7 -H "X-API-Key:  $api_key "
    answers 200 /match/1/7 -H "Authorization: Bearer $api_key "
}

test_a_body_over_the_limit_gets_413_however_it_is_sent() {
    matcher --dev
    local framing
    for framing in 'Expect:' 'Expect: 100-continue' 'Transfer-Encoding: chunked'; do
        printf '%4096s' '{}' >body
        answers 200 /v1/tokens -H "$framing" --data-binary @body
        printf '%4097s' '{}' >body
        answers 413 /v1/tokens -H "$framing" --data-binary @body
        has out '"too_large".*4096'
        printf '%65536s' '{"addresses":["[::1]:1"],"capacity":0,"load":0}' >body
        answers 200 /v1/servers -H "$framing" --data-binary @body
    done
    echo >>body
    answers 413 /v1/servers -H "$framing" --data-binary @body
    answers 413 /v1/servers -H 'Content-Length: 5000000000' -d ''
    # One of no stated length is not read for long: the connection is closed, with no reply.
    head -c 2000000 /dev/zero >body
    equal "$(fetch /v1/tokens -H 'Expect:' -H 'Transfer-Encoding: chunked' --data-binary @body)" 000
}

test_tls_is_verified_and_sighup_swaps_the_certificate() {
    certify old
    matcher --tls-cert tls.pem --tls-key tls.key
    answers 200 /v1/tokens "${order[@]}" --cacert old.pem
    answers 200 /healthz --cacert old.pem --tls-max 1.2
    equal "$(server=http://${server#*//} fetch /healthz || true)" 000
    certify new
    equal "$(fetch /healthz --cacert new.pem || echo " $?")" '000 60'
    signal matcher HUP
    eventually 200 /healthz --cacert new.pem
    equal "$(fetch /healthz --cacert old.pem || echo " $?")" '000 60'
    echo damaged >tls.pem
    reload 'old certificate stays'
    answers 200 /healthz --cacert new.pem
    signal matcher TERM
    ends matcher 0
}

test_sighup_does_not_wait_on_a_pipe() {
    certify old
    matcher --tls-cert tls.pem --tls-key tls.key
    rm api.keys tls.key
    mkfifo api.keys tls.key
    reload 'old certificate stays'
    has matcher.err 'api.keys: is not a file' 'old keys stay' 'tls.key: is not a file'
    answers 200 /v1/tokens "${order[@]}" --cacert old.pem
}

test_sighup_swaps_all_the_keys_or_none() {
    matcher --capacity 5
    mv game.key old.key
    sanjuro keygen -o game.key
    echo short >api.keys
    reload 'old keys stay'
    answers 200 /v1/tokens "${order[@]}"
    opens_with old.key
    echo second-key-of-the-backend >api.keys
    reload 'read the keys again'
    answers 401 /v1/tokens "${order[@]}"
    answers 200 /v1/tokens -H 'X-API-Key: second-key-of-the-backend' -d '{"client_id":7}'
    opens_with game.key
}

test_a_trickling_client_is_cut_off_while_others_are_served() {
    matcher --request-timeout 1s --threads 1
    dial
    printf 'POST /v1/tokens HTTP/1.1\r\nHost: x\r\nContent-Length: 4000\r\n\r\n' >&"$socket"
    local deadline=$((SECONDS + 30))
    while (printf ' ' >&"$socket") 2>/dev/null; do
        ((SECONDS < deadline)) || fail "it was never cut off"
        answers 200 /healthz
        sleep 0.1
    done
    answers 200 /metrics
    has out '^sanjuro_matcher_slow_connections_total 1$'
}

test_connections_beyond_either_limit_are_served_only_once_others_close() {
    local limit held
    for limit in --max-per-address --max-connections; do
        matcher $limit 2 --threads 2 --request-timeout 5m
        held=()
        for _ in 1 2; do
            dial
            is_served "$socket" 30
            held+=("$socket")
        done
        dial
        if is_served "$socket" 0.3; then fail "$limit let a third in"; fi
        for socket in "$socket" "${held[@]}"; do
            exec {socket}>&-
        done
        eventually 200 /healthz
    done
}

# is_limited FORWARDED_FOR...: whether 1000 wrong keys, from those addresses in turn, meet a 429.
is_limited() {
    local i addresses=("$@")
    for ((i = 0; i < 1000; i++)); do
        ((i == 0)) || echo next
        printf 'url = "%s"\nnoproxy = "*"\nheader = "X-Forwarded-For: %s"\n' "$server/match/1/1" \
            "${addresses[i % $#]}"
    done >requests
    curl -q -s -K requests >replies
    equal $(($(grep -o '"error"' replies | wc -l))) 1000
    grep -q rate_limited replies
}

test_x_forwarded_for_counts_only_behind_a_proxy_and_only_its_last_address() {
    matcher
    is_limited 127.0.1.{1..10}
    matcher --behind-proxy
    if is_limited '127.0.2.1, 127.0.1.'{1..10}; then fail "ten callers were taken for one"; fi
    is_limited 127.0.3.{1..10}', 127.0.2.1'
}

test_no_secret_reaches_any_output() {
    echo the-secret-of-the-login-service-itself >jwt.secret
    matcher --jwt-secret jwt.secret
    answers 200 /v1/tokens "${order[@]}"
    { cut -d '"' -f 4 out | cut -c 200-260 && cat game.key api.keys jwt.secret; } >secrets
    answers 401 /v1/tokens -H "Authorization: Bearer $(<jwt.secret)" -d ''
    cat out >seen
    answers 401 /v1/servers -H 'Sanjuro-Signature: 0' -d ''
    cat out >>seen
    answers 200 /metrics
    echo "$api_key with spaces" >api.keys
    reload 'old keys stay'
    signal matcher TERM
    ends matcher 0
    cat out >>seen
    expect 1 grep -F -f secrets seen matcher.out matcher.err
}

test_sigterm_lets_a_request_in_hand_finish() {
    matcher --dev
    dial
    printf 'POST /v1/tokens HTTP/1.1\r\nHost: x\r\nExpect: 100-continue\r\n' >&"$socket"
    printf 'Content-Length: 2\r\n\r\n' >&"$socket"
    read -r -t 30 -u "$socket" _
    signal matcher TERM
    sleep 0.2
    printf '{}' >&"$socket"
    cat <&"$socket" >reply
    has reply '^HTTP/1.1 200' '"token"'
    ends matcher 0
    has matcher.out '^stopped$'
    lacks matcher.err .
}

test_the_private_key_is_refused_as_any_other_secret() {
    for option in --api-key --jwt-secret; do
        complains 1 "game.key.*the game's private key" \
            sanjuro matcher --listen 127.0.0.1:0 "${game[@]}" $option game.key
    done
}

test_refused_heartbeats_are_logged() {
    matcher --server-timeout 1s
    answers 401 /v1/servers -d '{}'
    await matcher.err 'refused requests to /v1/servers: 1;'
}
