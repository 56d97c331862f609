/* The text of each public code. */
#include <sanjuro/counters.h>
#include <sanjuro/event.h>

#define TEXT_OF(number) #number
#define VERSION_TEXT(major, minor, patch) TEXT_OF(major) "." TEXT_OF(minor) "." TEXT_OF(patch)

/* Each switch lists every value and has no default, so the compiler reports a missing one. */

const char *sj_version(void)
{
    return VERSION_TEXT(SJ_VERSION_MAJOR, SJ_VERSION_MINOR, SJ_VERSION_PATCH);
}

uint32_t sj_version_number(void)
{
    return SJ_VERSION_MAJOR * 1000000 + SJ_VERSION_MINOR * 1000 + SJ_VERSION_PATCH;
}

const char *sj_result_text(sj_result result)
{
    switch (result) {
    case SJ_OK: return "ok";
    case SJ_ERR_ARGUMENT: return "bad argument";
    case SJ_ERR_CONFIG: return "bad configuration";
    case SJ_ERR_UNSUPPORTED: return "not supported by this release";
    case SJ_ERR_MEMORY: return "out of memory";
    case SJ_ERR_STATE: return "not possible in this state";
    case SJ_ERR_FULL: return "no room now";
    case SJ_ERR_EMPTY: return "nothing waiting";
    case SJ_ERR_TOO_LARGE: return "too large";
    case SJ_ERR_GONE: return "not connected";
    case SJ_ERR_FORMAT: return "malformed";
    case SJ_ERR_WRONG_KEY: return "wrong key";
    case SJ_ERR_TOKEN_USED: return "token already used";
    case SJ_ERR_NO_ROUTE: return "no route";
    case SJ_ERR_SYSTEM: return "system error";
    case SJ_ERR_BAD_MESSAGE: return "message refused by its serialize function";
    case SJ_ERR_PARTIAL: return "some clients were skipped";
    case SJ_ERR_WRONG_PROTOCOL: return "wrong protocol id or schema";
    }
    return "unknown result";
}

const char *sj_reason_text(sj_reason reason)
{
    switch (reason) {
    case SJ_REASON_NONE: return "none";
    case SJ_REASON_CLOSED: return "closed by this end";
    case SJ_REASON_CLOSED_BY_PEER: return "closed by the other end";
    case SJ_REASON_TIMED_OUT: return "timed out";
    case SJ_REASON_REPLACED: return "replaced by a newer connection";
    case SJ_REASON_DENIED: return "denied by the server";
    case SJ_REASON_REQUEST_TIMED_OUT: return "no answer to the connection request";
    case SJ_REASON_RESPONSE_TIMED_OUT: return "no answer to the challenge response";
    case SJ_REASON_TOKEN_INVALID: return "invalid connect token";
    case SJ_REASON_TOKEN_EXPIRED: return "connect token expired";
    case SJ_REASON_NO_ROUTE: return "no route to the server";
    case SJ_REASON_TRANSPORT_FAILED: return "the socket or transport failed";
    case SJ_REASON_WRONG_PROTOCOL: return "the token is for another protocol id or schema";
    case SJ_REASON_CLOSE_TIMED_OUT: return "closed by this end before everything was delivered";
    case SJ_REASON_MALFORMED_PACKET: return "malformed packet";
    case SJ_REASON_BAD_MESSAGE: return "a message could not be read";
    case SJ_REASON_NO_MEMORY: return "out of memory";
    case SJ_REASON_DESYNC: return "a channel fell out of step";
    }
    return "unknown reason";
}

const char *sj_counter_name(sj_counter counter)
{
    switch (counter) {
    case SJ_COUNTER_DATAGRAMS_SENT: return "datagrams_sent";
    case SJ_COUNTER_DATAGRAMS_RECEIVED: return "datagrams_received";
    case SJ_COUNTER_BYTES_SENT: return "bytes_sent";
    case SJ_COUNTER_BYTES_RECEIVED: return "bytes_received";
    case SJ_COUNTER_CONNECTIONS: return "connections";
    case SJ_COUNTER_SEND_FAILURES: return "send_failures";
    case SJ_COUNTER_REBINDS: return "rebinds";
    }
    return NULL;
}

const char *sj_drop_name(sj_drop drop)
{
    switch (drop) {
    case SJ_DROP_NONE: return "none";
    case SJ_DROP_BAD_SIZE: return "bad_size";
    case SJ_DROP_BAD_HEADER: return "bad_header";
    case SJ_DROP_UNKNOWN_SOURCE: return "unknown_source";
    case SJ_DROP_REPLAYED: return "replayed";
    case SJ_DROP_FORGED: return "forged";
    case SJ_DROP_WRONG_STATE: return "wrong_state";
    case SJ_DROP_QUEUE_FULL: return "queue_full";
    case SJ_DROP_NO_MEMORY: return "no_memory";
    case SJ_DROP_SPARE_GOODBYE: return "spare_goodbye";
    case SJ_DROP_MALFORMED: return "malformed";
    case SJ_DROP_WRONG_SCHEMA: return "wrong_schema";
    case SJ_DROP_OVERTAKEN: return "overtaken";
    case SJ_DROP_WRONG_VERSION: return "wrong_version";
    case SJ_DROP_WRONG_PROTOCOL: return "wrong_protocol";
    case SJ_DROP_TOKEN_EXPIRED: return "token_expired";
    case SJ_DROP_TOKEN_PREDATES_START: return "token_predates_start";
    case SJ_DROP_TOKEN_WRONG_KEY: return "token_wrong_key";
    case SJ_DROP_TOKEN_MALFORMED: return "token_malformed";
    case SJ_DROP_TOKEN_WRONG_SERVER: return "token_wrong_server";
    case SJ_DROP_TOKEN_USED: return "token_used";
    case SJ_DROP_TOKEN_CLAIMED: return "token_claimed";
    case SJ_DROP_ADDRESS_IN_USE: return "address_in_use";
    case SJ_DROP_CLIENT_ID_IN_USE: return "client_id_in_use";
    case SJ_DROP_HISTORY_FULL: return "history_full";
    case SJ_DROP_HANDSHAKES_FULL: return "handshakes_full";
    case SJ_DROP_THROTTLED: return "throttled";
    case SJ_DROP_BAD_CHALLENGE: return "bad_challenge";
    case SJ_DROP_SERVER_FULL: return "server_full";
    case SJ_DROP_NOT_ACCEPTED: return "not_accepted";
    }
    return NULL;
}
