#!/usr/bin/env python3
"""Takes out each security rule in turn, in a copy of the sources, and requires its test to fail.

Usage: scripts/mutate.py [BUILD_DIR]
"""
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent


class Mutation(NamedTuple):
    flaw: str
    file: str
    right: str
    wrong: str
    program: str
    test: str
    also: tuple[str, str] | None = None  # a second right and wrong, in the same file


MUTATIONS = [
    Mutation("a consumed token admits its old address", "src/session/history.c",
             "if ((*entry)->consumed) return",
             "if ((*entry)->consumed && !sj_address_equal(&(*entry)->source, source)) return",
             "host_history",
             "used_token_is_refused_in_silence_from_the_same_and_any_other_address"),
    Mutation("a full history evicts", "src/session/history.c",
             "sj_table_expired(&history->entries, wall)",
             "sj_table_expired(&history->entries, SJ_NEVER)",
             "host_history", "full_history_refuses_new_tokens_and_evicts_none"),
    Mutation("entries start consumed", "src/session/history.c",
             "entry->source = *source;", "entry->source = *source; entry->consumed = true;",
             "host_history", "pending_token_belongs_to_the_first_address_and_port"),
    Mutation("there is no restart rule", "src/session/handshake.c",
             "ticket->expires_at >= sj_after(server->started_at, lifetime)", "true",
             "host_history", "token_from_before_a_restart_or_a_new_process_is_refused"),
    Mutation("the global sequence restarts at zero", "src/session/server_session.c",
             "UINT64_C(1) << 63 | random >> 2", "0",
             "host_nonces",
             "handshake_replies_count_from_a_new_point_of_the_upper_half_at_each_start"),
    Mutation("the replay test adds", "src/session/replay.h",
             "replay->newest - sequence >= SJ_REPLAY_WINDOW",
             "sequence + SJ_REPLAY_WINDOW <= replay->newest",
             "session_replay", "window_agrees_with_a_plain_list_from_bottom_to_top"),
    Mutation("the window moves before authentication", "src/session/packet.c",
             "if (!job->authentic) return",
             "if (!job->authentic && replay) sj_replay_record(replay, packet->sequence);\n"
             "if (!job->authentic) return",
             "host_packets", "forged_packet_is_dropped_and_does_not_move_the_replay_window"),
    Mutation("a challenge is bound to no token", "src/session/handshake.c",
             "sodium_memcmp(proof.token_tag, handshake->token_tag, SJ_TAG_SIZE) != 0", "false",
             "host_handshake", "challenge_is_good_only_for_the_handshake_that_drew_it"),
    Mutation("an old packet moves a connection", "src/session/rebind.c",
             "packet->sequence > slot->replay.newest &&", "packet->sequence != 0 ||",
             "host_rebind", "only_an_authentic_packet_that_is_the_newest_yet_moves_it"),
    Mutation("a connection moves without authentication", "src/session/rebind.c",
             "sj_aead_open(job, 1);", "job->authentic = true;",
             "host_rebind", "only_an_authentic_packet_that_is_the_newest_yet_moves_it"),
    Mutation("a rejoin evicts before the challenge", "src/session/handshake.c",
             "if (drop == SJ_DROP_NONE) drop = challenge(",
             "if (drop == SJ_DROP_NONE && former != SJ_NO_ID)\n"
             "    sj_session_server_disconnect(server, former, SJ_REASON_REPLACED);\n"
             "if (drop == SJ_DROP_NONE) drop = challenge(",
             "host_rejoin", "nobody_is_evicted_before_the_challenge_is_answered"),
    Mutation("an older token evicts", "src/session/handshake.c",
             "replaceable && expires_at > slot->token_expires_at", "replaceable",
             "host_rejoin", "a_token_that_is_no_newer_never_evicts"),
    Mutation("the relay checks no IP", "src/voice/relay/greeting.c",
             "return sj_same_host(&pass->host, source);", "return true;",
             "voice_relay_admission", "the_ip_check_follows_the_flags_and_the_binding"),
    Mutation("a relay token can be used again", "src/voice/relay/sessions.c",
             "sj_relay_spend(relay, caller->pending_id);", "",
             "voice_relay_admission",
             "a_token_is_pending_until_the_first_envelope_and_then_spent_for_good"),
    Mutation("a token has one key for both directions", "src/session/token.c",
             "contents->route.keys = token->route.keys;",
             "memcpy(token->route.keys.to_client, token->route.keys.to_server, SJ_KEY_SIZE);\n"
             "contents->route.keys = token->route.keys;",
             "host_nonces", "tokens_minted_from_one_config_share_no_nonce_or_key"),
    Mutation("a relay session has one key for both directions", "src/voice/secure/exchange.c",
             "client_key) == 0;",
             "client_key) == 0 &&\n"
             "memcpy(cipher->send_key, cipher->receive_key, sizeof cipher->send_key);",
             "voice_relay_vectors", "keys_envelopes_and_replays_match_the_vectors",
             # The client agrees, so that sessions still work.
             also=("relay_key) == 0;",
                   "relay_key) == 0 &&\n"
                   "memcpy(cipher->receive_key, cipher->send_key, sizeof cipher->send_key);")),
]


def run(*command: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
                          errors="replace", timeout=600, check=False)


def must(*command: str | Path) -> None:
    done = run(*command)
    if done.returncode != 0:
        sys.exit(done.stdout)


def verdict(build: Path, mutation: Mutation) -> str:
    """Builds the mutation's test program, and gives "OK", "FAILED", or "" if neither was said."""
    name = f"test_{mutation.program}"
    must("cmake", "--build", build, "--target", name)
    output = run(next(build.glob(f"tests/**/{name}"))).stdout
    for word, label in (("FAILED", "[  FAILED  ]"), ("OK", "[       OK ]")):
        if f"{label} {mutation.test}\n" in output:
            return word
    return ""


def try_mutation(source: Path, build: Path, mutation: Mutation) -> str:
    """Gives what is wrong, or nothing."""
    path = source / mutation.file
    text = mutant = path.read_text()
    for right, wrong in filter(None, [(mutation.right, mutation.wrong), mutation.also]):
        if text.count(right) != 1:
            return f"{mutation.file} no longer has exactly one '{right}'"
        mutant = mutant.replace(right, wrong)
    if verdict(build, mutation) != "OK":
        return f"{mutation.test} does not pass even with the rule"
    path.write_text(mutant)
    try:
        return "" if verdict(build, mutation) == "FAILED" else f"{mutation.test} did not fail"
    finally:
        path.write_text(text)


def main() -> int:
    work = Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT / "build/mutate"
    source, build = work / "source", work / "build"
    shutil.rmtree(source, ignore_errors=True)
    for folder in ("cmake", "compat", "include", "src", "tests"):
        shutil.copytree(ROOT / folder, source / folder, copy_function=shutil.copy)
    shutil.copy(ROOT / "CMakeLists.txt", source)
    must("cmake", "-S", source, "-B", build, "-G", "Ninja", "-DCMAKE_BUILD_TYPE=None",
         "-DSANJURO_PROGRAMS=OFF", "-DSANJURO_INSTALL=OFF", "-DSANJURO_MERGE_SODIUM=OFF")
    missed = 0
    for mutation in MUTATIONS:
        problem = try_mutation(source, build, mutation)
        print(f"MISSED  {mutation.flaw}: {problem}" if problem else f"caught  {mutation.flaw}",
              flush=True)
        missed += bool(problem)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
