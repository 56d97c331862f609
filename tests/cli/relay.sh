# shellcheck shell=bash disable=SC2154 # harness.sh sets the shared variables.
# `sanjuro relay` and voice_relay as processes, and voice.ini.
# shellcheck source=/dev/null
source "$(dirname "${BASH_SOURCE[0]}")/voice_helpers.sh"

# reads LINE...: leaves the settings that such a voice.ini gives in out, and its warnings in err.
reads() {
    printf '%s\n' "$@" >voice.ini
    expect 0 sanjuro relay --print-config
}

test_a_missing_voice_ini_is_a_notice_but_a_missing_config_file_is_an_error() {
    expect 0 sanjuro relay --print-config
    has err 'no voice.ini'
    has out '^audio_port = 7779$' '^control_bind_address = 127.0.0.1$' '^loopback_exempt = true$'
    complains 1 'cannot read nowhere.ini: No such file' sanjuro relay --config nowhere.ini
    complains 1 'Is a directory' sanjuro relay --config .
    printf 'RIFF\0\0\0\0' >sound.ini
    complains 1 'sound.ini: not text' sanjuro relay --config sound.ini
}

test_the_sample_holds_the_defaults_and_the_manual_has_every_key() {
    sanjuro relay --print-config 2>/dev/null | sed 's/^log_file =/& voice_relay.log/' >defaults
    expect 0 sanjuro relay --config "$samples/voice.ini" --print-config
    lacks err .
    cmp out defaults
    while read -r key _; do
        has "$samples/../../docs/relay.md" "\`$key\`"
    done < <(grep ' =' defaults)
}

test_every_key_keeps_the_value_that_it_is_given() {
    cat >voice.ini <<'END'
[network]
bind_address = ::1
audio_port = 1
control_bind_address = 127.0.0.2
control_port = 65535
max_players = 1000
audio_mtu = 1200

[audio]
bitrate = 6000
max_frame_size = 500
limiter_ceiling = 0.1
vad_allowed = false
default_mode = vad

[proximity]
range_whisper = 0.5
range_normal = 20.25
range_shout = 1000
max_range = 77
falloff_exp = 0.2
occlusion = false
occlusion_atten = 0.3
same_vehicle_distance = 4
pan_strength = 0
nearest_n = 64
max_audible_speakers = 64
max_streams_per_client = 32

[radio]
bandpass_low_hz = 20
bandpass_high_hz = 20000
static_level = 1
squelch_beep = false
half_duplex_garble = false

[security]
token_ttl_seconds = 86400
ip_secondary_check = false
loopback_exempt = false
ipc_secret =

[behavior]
suppress_double_play = false
speakerphone = false
mix_policy = exclusive
duck_level = 0.125
dead_can_talk = true
spectators_heard = false
pair_mutes_channels = true
talk_timeout_ms = 100
split_meta = true

[logging]
level = debug
log_file = my log.txt
log_connections = false
log_audio_stats = true
stats_interval_seconds = 3

[plugin]
start_relay = false
cmd_port = 0
token_protocol = 2.1
position_interval_ms = 20
END
    expect 0 sanjuro relay --print-config
    lacks err .
    cmp out voice.ini
    # The library takes the very edges of these ranges too.
    sed -i.old -E 's/_port = .*/_port = 0/; s/_address = .*/_address = 127.0.0.1/' voice.ini
    expect 0 sanjuro relay --duration 1ms
}

test_files_saved_by_notepad_load_the_same() {
    needs iconv
    reads '[audio]' 'bitrate = 32000' '[logging]' 'log_file = café 🎙.log'
    mv out wanted
    printf '%s\r\n' '[ Audio ]' 'vad_allowed=YES' "  ; $(printf 'bitrate = 6000 %.0s' {1..200})" \
        $'\t BitRate\t=\t32000#fast' '[LOGGING] ; last' >notepad
    printf '    log_file = "café 🎙.log"' >>notepad
    for encoding in UTF-8 UTF-16LE UTF-16BE; do
        for mark in '' $'\xef\xbb\xbf'; do
            { printf %s "$mark" && cat notepad; } | iconv -f UTF-8 -t $encoding >voice.ini
            expect 0 sanjuro relay --print-config
            lacks err .
            cmp out wanted
        done
    done
}

test_a_bad_value_is_named_with_file_line_and_key_and_gives_the_default() {
    for bad in 1,5 '1 000' 1.2.3 0x10 abc nan inf - . 0.4 1000.5 -3 1e999; do
        reads '[proximity]' 'range_normal = 30' '' "range_normal = $bad"
        has err "^sanjuro: warning: voice.ini:4: range_normal: '$bad' is not .*using the default$"
        has out '^range_normal = 18$'
    done
    reads '[network]' 'max_players = 2.5' 'bind_address = 1.2.3.4:5' '[audio]' 'vad_allowed = si' \
        'default_mode = voice'
    has err ':2: max_players: .*whole' ':3: bind_address: .*IP address' ':5: vad_allowed: ' \
        ':6: default_mode: .*one of: ptt, vad'
}

test_numbers_may_be_written_in_any_usual_way() {
    for row in +25=25 025=25 25.=25 .5=0.5 2.5e1=25 250E-1=25 =18; do
        reads '[proximity]' "range_normal = ${row%=*}"
        lacks err .
        has out "^range_normal = ${row#*=}$"
    done
    reads '[proximity]' 'range_normal = 25 m'
    has err ":2: range_normal: 'm' after the number is ignored; using 25$"
}

test_each_line_that_is_not_understood_gets_a_warning() {
    reads 'bitrate = 8000' '[audio]' 'Bitrat = 8000' 'colour = red' 'nonsense' '[radio' 'more'
    has err ':1: bitrate: .*belongs under \[audio\]' ":3: Bitrat: unknown key; did you mean 'bitrate'" \
        ':4: colour: unknown key$' ':5: ignored' ':6: ignored' ':7: ignored'
    has out '^bitrate = 24000$'
}

test_a_key_that_does_nothing_warns_unless_it_asks_for_what_happens_anyway() {
    reads '[audio]' codec=opus sample_rate=48000 frame_ms=20 normalize=false allow_mode_switch=on \
        '[security]' token_bytes=32 encrypt_audio=true anti_replay=1
    lacks err .
    reads '[audio]' codec=mp3 sample_rate=8000 frame_ms=10 normalize=true allow_mode_switch=off \
        '[security]' token_bytes=16 encrypt_audio=false anti_replay=0 \
        '[radio]' freq_min=1 freq_max=2 freq_step=0.1 '[behavior]' proximity_floor=0.25
    equal "$(grep -c 'voice.ini:[0-9]*: [a-z_]*: does nothing: ' err)" 12
    has err ':9: encrypt_audio: does nothing: audio is always encrypted'
}

test_keys_that_bear_on_one_another_are_settled() {
    reads '[proximity]' 'max_audible_speakers = 6' '[network]' 'audio_mtu = 256'
    lacks err .
    has out '^nearest_n = 6$' '^max_frame_size = 200$'
    reads '[proximity]' 'nearest_n = 0' 'max_audible_speakers = 6' '[network]' 'audio_mtu = 100'
    has out '^nearest_n = 0$'
    has err ':3: max_audible_speakers: does nothing' ':5: audio_mtu: too small'
}

test_a_long_value_is_kept_whole_or_refused() {
    long=$(printf 'x%.0s' {1..900})
    reads '[logging]' "log_file = $long"
    has out "^log_file = $long$"
    printf '%s\n' '[security]' "ipc_secret = $long$long" >voice.ini
    complains 1 'voice.ini:2: the line is over 1023 bytes$' sanjuro relay --print-config
}

test_the_secret_guards_the_control_port_and_is_never_shown() {
    settings '[security]' 'ipc_secret hunter2' 'ipc_secret hunter2=' 'ipc_secret = hunter2#3' \
        '[logging]' 'level = debug' 'log_file = log' 'log_audio_stats = on' \
        'stats_interval_seconds = 1'
    expect 0 sanjuro relay --print-config
    has err ':8: ipc_secret: cut short'
    relay
    send "$control" '8f 0100 01'
    await relay.err 'stats: sessions=0 .*bad_control=1'
    leave relay
    cat out err relay.out relay.err log >all
    lacks all hunter2
}

test_a_control_port_beyond_loopback_needs_the_secret() {
    settings 'control_bind_address = 0.0.0.0'
    complains 1 'ipc_secret' sanjuro relay
}

test_either_signal_ends_either_program_with_status_0_and_its_counters() {
    settings
    for program in voice_relay 'sanjuro relay'; do
        for name in INT TERM; do
            # shellcheck disable=SC2086 # It is one word or two.
            listen relay $program
            signal relay $name
            ends relay 0
            has relay.out '^listening on 127.0.0.1:[1-9]' '^control on 127.0.0.1:[1-9]' \
                '^stopped$' '^  frames_accepted +0$'
        done
    done
    complains 2 'takes no arguments' voice_relay --config voice.ini
}

test_a_busy_port_is_status_1_and_is_named() {
    relay
    settings "audio_port = ${server##*:}"
    complains 1 "$server.* in use" voice_relay
    settings "control_port = ${control##*:}"
    complains 1 "$control.* in use" sanjuro relay
}

test_the_log_file_gets_each_line_once_even_when_output_is_sent_there_too() {
    settings 'colour = red' '[logging]' 'log_file = voice_relay.log'
    expect 0 sanjuro relay --duration 1ms
    sanjuro relay --duration 1ms >>voice_relay.log 2>&1
    sanjuro relay --duration 1ms >>voice_relay.log 2>/dev/null
    for line in 'colour: unknown key' 'listening on' 'stopped$'; do
        equal "$(grep -c "$line" voice_relay.log)" 3
    done
    settings '[logging]' 'log_file = nowhere/log'
    expect 0 sanjuro relay --duration 1ms
    has err 'warning: log_file: cannot write nowhere/log'
}

test_guests_get_private_files_that_are_replaced_when_they_expire() {
    relay --guest alice --guest bob@5,-2.5 --guest-lifetime 1s
    has relay.out '^bob is player 998, at 5,-2.5:$' \
        "^  sanjuro talk --relay $server --token alice.voice$"
    first=$(<alice.voice)
    has alice.voice '^2\.1:[0-9a-f]{64}$'
    await_change alice.voice "$first"
    is_private alice.voice
    leave relay
    lacks relay.out "${first:4}"
}

test_a_malformed_guest_is_bad_usage() {
    for bad in ../x @1,1 'a b' 'a;b' abcdefghijklmnopqrstuvwx; do
        complains 2 'needs a name' sanjuro relay --guest "$bad"
    done
    for bad in a@ a@1 'a@1,' a@1,x a@nan,0 a@1e10,0 a@1,2,3,4,5; do
        complains 2 'is not NAME@X,Y' sanjuro relay --guest "$bad"
    done
    complains 2 "two called 'Al'" sanjuro relay --guest al Al
    complains 2 '--radio needs --guest' sanjuro relay --radio
    complains 2 'at most 24h' sanjuro relay --guest al --guest-lifetime 86401
    complains 2 'at most 32' sanjuro relay --guest g{0..32}
}

test_neither_program_needs_sdl2_to_start() {
    needs ldd
    ldd "$(command -v sanjuro)" "$(command -v voice_relay)" >out
    has out 'libc\.'
    lacks out SDL
}
