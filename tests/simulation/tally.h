/* Counts what really happened, since a fault that never strikes proves nothing. */
#ifndef SJ_TESTS_SIMULATION_TALLY_H
#define SJ_TESTS_SIMULATION_TALLY_H

#include <stdbool.h>
#include <stdint.h>

#define TALLIES(X)                                                                                 \
    X(FAULT_LOSS, "fault: datagram lost")                                                          \
    X(FAULT_DUPLICATE, "fault: datagram duplicated")                                               \
    X(FAULT_REORDER, "fault: datagram overtook another")                                           \
    X(FAULT_CORRUPT, "fault: datagram corrupted")                                                  \
    X(FAULT_REPLAY, "fault: datagram replayed")                                                    \
    X(FAULT_REPLAY_FROM, "fault: replayed from another address")                                   \
    X(FAULT_REPLAY_TO, "fault: replayed to another server or client")                              \
    X(FAULT_PARTITION, "fault: datagram stopped by a partition")                                   \
    X(FAULT_SERVER_RESTART, "fault: server restarted in place")                                    \
    X(FAULT_SERVER_CRASH, "fault: server crashed")                                                 \
    X(FAULT_CLIENT_CRASH, "fault: client crashed")                                                 \
    X(FAULT_RELAY_CRASH, "fault: relay crashed")                                                   \
    X(FAULT_LINK_CRASH, "fault: link crashed")                                                     \
    X(FAULT_CLOCK, "fault: wall clock stepped")                                                    \
    X(FAULT_STALL, "fault: tick missed in a stall")                                                \
    X(FAULT_LOADING, "fault: tick spent loading a level")                                          \
    X(FAULT_NEWS_LOST, "fault: link never heard that a session had ended")                         \
    X(FAULT_NAT, "fault: NAT address changed")                                                     \
    X(FAULT_MEMORY, "fault: allocation failed")                                                    \
    X(FAULT_OLD_TOKEN, "fault: used token presented again")                                        \
    X(FAULT_LEAVE, "fault: connection ended on purpose")                                           \
    X(SEEN_DATAGRAM, "seen: datagram sent")                                                        \
    X(SEEN_REBIND, "seen: connection followed its client")                                         \
    X(SEEN_REJOIN, "seen: connection replaced by a rejoin")                                        \
    X(SEEN_TIMEOUT, "seen: connection timed out")                                                  \
    X(SEEN_FULL, "seen: send refused by a full queue")                                             \
    X(SEEN_TOKEN_USED, "seen: token refused as used")                                              \
    X(SEEN_TOKEN_PREDATES, "seen: token refused as older than the server")                         \
    X(SEEN_TOKEN_UNDATABLE, "seen: token reused, as a crash was not after its issue")              \
    X(SEEN_FUTURE_START, "seen: server restarted, having started on a fast clock")                 \
    X(CHECK_ORDER, "check: reliable message is the next one")                                      \
    X(CHECK_ONCE, "check: unreliable message is no repeat")                                        \
    X(CHECK_INTACT, "check: message is as it was sent")                                            \
    X(CHECK_BLOCK, "check: block is as it was sent")                                               \
    X(CHECK_PAYLOAD, "check: bare payload is as it was sent")                                      \
    X(CHECK_CLOSE, "check: orderly close delivered all reliable data")                             \
    X(CHECK_LOADING, "check: loading alone ends no connection")                                    \
    X(CHECK_ENDING, "check: connection ends for an honest reason")                                 \
    X(CHECK_TOKEN, "check: token opens one connection on a server")                                \
    X(CHECK_RANGE, "check: voice is heard only in range")                                          \
    X(CHECK_RADIO, "check: radio is heard only by members")                                        \
    X(CHECK_RELAY_RANGE, "check: relayed voice is heard only in range")                            \
    X(CHECK_RESULT, "check: call gives a documented result")                                       \
    X(CHECK_RECOVERY, "check: all reconnect, and all reliable data arrives")                       \
    X(CHECK_VOICE_RECOVERY, "check: all in range hear each other again")                           \
    X(CHECK_RELAY_RECOVERY, "check: all at the relay hear each other again")                       \
    X(CHECK_RELEASE, "check: memory is released with its size")                                    \
    X(CHECK_LEAK, "check: nothing leaks")

#define TALLY_NAME(name, text) name,
typedef enum tally {
    TALLIES(TALLY_NAME) TALLY_COUNT
} tally;

extern uint64_t tallies[TALLY_COUNT];

/* Prints the first failure of a seed, and ends that seed's run. */
void fail_check(tally check, const char *detail, uint64_t first, uint64_t second);

/* On failure, `detail` is printed with the two numbers that it speaks of. */
static inline bool require(tally check, bool holds, const char *detail, uint64_t first,
                           uint64_t second)
{
    tallies[check]++;
    if (!holds) fail_check(check, detail, first, second);
    return holds;
}

/* Returns how many of them never happened. */
unsigned print_tallies(void);

#endif
