# shellcheck shell=bash disable=SC2154 # harness.sh sets the shared variables.
# sanjuro token

test_a_file_gets_2048_private_bytes_even_if_it_was_there_before() {
    head -c 5000 /dev/zero >1.token
    chmod 644 1.token
    mint 1
    mint 2
    for file in 1.token 2.token; do
        equal $(($(wc -c <$file))) 2048
        equal "$(head -c 12 $file)" 'NETCODE 1.02'
        is_private $file
    done
}

test_standard_output_gets_one_line_of_base64() {
    expect 0 sanjuro token "${game[@]}" --client-id 1 --server 127.0.0.1:1
    equal $(($(wc -l <out))) 1
    equal $(($(base64 -d <out | wc -c))) 2048
}

# As several matchers would, which share a config and nothing else.
test_separate_runs_share_no_part_of_a_nonce() {
    local run
    for run in 1 2 3; do
        mint 1 --issued-at 1000000000
        od -A n -v -t x8 -j 37 -N 24 1.token | xargs -n 1 >"$run.words"
    done
    equal $(($(sort -u {1,2,3}.words | wc -l))) 9
}

test_the_defaults_are_30_and_10_seconds() {
    mint 1 --issued-at 1000000000
    expect 1 sanjuro inspect 1.token
    has out '^issued +2001-09-09 01:46:40 UTC' '^expires +2001-09-09 01:47:10 UTC' '^timeout +10 s'
}

test_lifetime_and_timeout_can_be_never() {
    mint 1 --lifetime never --timeout=never
    expect 0 sanjuro inspect 1.token
    has out '^expires +never' '^timeout +never'
}

test_servers_keep_their_order_however_they_are_listed() {
    mint 1 --server 127.0.0.1:2 '[::1]:3' --internal 127.0.0.9:9 --server=127.0.0.1:4 127.0.0.1:5
    expect 0 sanjuro inspect 1.token --key game.key
    equal "$(grep -A 4 '^servers' out | sed 's/.*://' | xargs)" '40000 2 3 4 5'
    has out '^internal +127.0.0.9:9$' ' \[::1\]:3$'
}

test_a_token_holds_32_servers() {
    expect 0 mint 1 --server 127.0.0.1:{2..32}
    complains 2 '--server takes at most 32' mint 1 --server 127.0.0.1:{2..33}
}

test_bad_addresses_name_their_option() {
    complains 2 '--server: .*needs a port' mint 1 --server 127.0.0.1
    complains 2 '--server: ' mint 1 --server 127.0.0.1:65536
    complains 2 '--internal: ' mint 1 --internal localhost:40000
}

test_user_data_is_at_most_256_bytes() {
    printf 'x%.0s' {1..256} >full
    mint 1 --user-data "$(<full)"
    mint 2 --user-data-file full
    for file in 1.token 2.token; do
        expect 0 sanjuro inspect $file --key game.key
        has out "^user data +\"$(<full)\"$"
    done
    echo >>full
    complains 2 '--user-data is 257 bytes' mint 1 --user-data "$(<full)x"
    complains 1 'full is longer than the 256' mint 1 --user-data-file full
    complains 1 'absent: No such file' mint 1 --user-data-file absent
    complains 2 'not both' mint 1 --user-data a --user-data-file full
}

test_a_key_is_never_overwritten() {
    cp game.key 1.token
    complains 1 '1.token holds a private key' mint 1
    cmp game.key 1.token
}

test_a_failed_write_leaves_no_half_token() {
    complains 1 '1.token: File too large' with_limit -f 1 \
        sanjuro token "${game[@]}" --client-id 1 --server 127.0.0.1:1 -o 1.token
    [[ ! -e 1.token ]] || fail "half a token was left"
}

test_a_pipe_is_written_to_and_left_as_it_is() {
    mkfifo -m 644 1.token
    spawn reader sanjuro inspect 1.token
    mint 1
    ends reader 0
    equal "$(find 1.token -type p -perm 644)" 1.token
}

test_an_unusual_lifetime_gets_a_warning_and_a_token() {
    complains 0 'warning: .*used again after a restart.* --token-lifetime 31$' mint 1 --lifetime 31
    complains 0 'warning: .*refuses it if issued within 1 s of its start' mint 2 --lifetime 29
    complains 0 'warning: .*after every restart' mint 3 --lifetime never
    equal $(($(cat {1,2,3}.token | wc -c))) $((3 * 2048))
    expect 0 mint 4 --lifetime 30
    lacks err .
}

test_what_the_library_refuses_is_blamed_on_its_option() {
    complains 2 '--server: 0.0.0.0:1 is a wildcard' mint 1 --server 0.0.0.0:1
    complains 2 '--issued-at: .*seconds' mint 1 --issued-at 1700000000000
}
