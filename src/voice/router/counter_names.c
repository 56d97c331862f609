#include <sanjuro/voice/router.h>

/* There is no default, so the compiler reports a missing case. */
const char *sj_voice_counter_name(sj_voice_counter counter)
{
    switch (counter) {
    case SJ_VOICE_COUNTER_FRAMES_ACCEPTED: return "frames_accepted";
    case SJ_VOICE_COUNTER_NEARBY_FRAMES_SENT: return "nearby_frames_sent";
    case SJ_VOICE_COUNTER_CHANNEL_FRAMES_SENT: return "channel_frames_sent";
    case SJ_VOICE_COUNTER_ENCODES: return "encodes";
    case SJ_VOICE_DROP_MALFORMED: return "dropped_malformed";
    case SJ_VOICE_DROP_TOO_FAST: return "dropped_too_fast";
    case SJ_VOICE_DROP_DETECTION: return "dropped_detection";
    case SJ_VOICE_DROP_MUTED: return "dropped_muted";
    case SJ_VOICE_DROP_UNMIXED: return "dropped_unmixed";
    case SJ_VOICE_DROP_NO_MEMORY: return "dropped_no_memory";
    case SJ_VOICE_COUNTER_DATAGRAMS_RECEIVED: return "datagrams_received";
    case SJ_VOICE_COUNTER_DATAGRAMS_SENT: return "datagrams_sent";
    case SJ_VOICE_COUNTER_SEND_FAILURES: return "send_failures";
    case SJ_VOICE_COUNTER_SESSIONS_OPENED: return "sessions_opened";
    case SJ_VOICE_COUNTER_SESSIONS_MOVED: return "sessions_moved";
    case SJ_VOICE_DROP_UNKNOWN_SOURCE: return "dropped_unknown_source";
    case SJ_VOICE_DROP_FORGED: return "dropped_forged";
    case SJ_VOICE_DROP_REPLAYED: return "dropped_replayed";
    case SJ_VOICE_DROP_BAD_CONTROL: return "dropped_bad_control";
    case SJ_VOICE_REFUSED_VERSION: return "refused_version";
    case SJ_VOICE_REFUSED_UNKNOWN_TOKEN: return "refused_unknown_token";
    case SJ_VOICE_REFUSED_EXPIRED: return "refused_expired";
    case SJ_VOICE_REFUSED_USED: return "refused_used";
    case SJ_VOICE_REFUSED_CLAIMED: return "refused_claimed";
    case SJ_VOICE_REFUSED_ADDRESS: return "refused_address";
    case SJ_VOICE_REFUSED_EXPOSED: return "refused_exposed";
    case SJ_VOICE_REFUSED_KEY: return "refused_key";
    case SJ_VOICE_REFUSED_FULL: return "refused_full";
    case SJ_VOICE_REFUSED_TOO_FAST: return "refused_too_fast";
    }
    return NULL;
}
