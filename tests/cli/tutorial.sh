# shellcheck shell=bash disable=SC2154 # harness.sh sets the shared variables.
# The programs of docs/tutorial.md.

test_a_runner_finishes_and_player_13_is_denied() {
    listen server tutorial_server game.key 127.0.0.1:0
    tutorial_backend game.key 7 "$server" >7.token
    expect 0 tutorial_client 7.token
    has out '^last seen at [0-9]+: you finished$'
    tutorial_backend game.key 13 "$server" >13.token
    expect 1 tutorial_client 13.token
    has out '^last seen at 0: denied'
}

test_a_local_player_finishes() {
    expect 0 tutorial_solo
    has out ': you finished$'
}

test_a_runner_on_a_bad_link_sees_progress_and_finishes() {
    expect 0 tutorial_test
    has out '^track: [0-9]+%$' ': you finished$'
}
