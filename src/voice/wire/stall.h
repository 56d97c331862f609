/*
 * Tells the speech that piled up while its reader was not running, as during a level's load. A
 * frame carries no time, so all that is read just after such a gap counts as old.
 */
#ifndef SJ_VOICE_WIRE_STALL_H
#define SJ_VOICE_WIRE_STALL_H

#include <sanjuro/core.h>

#define SJ_STALL_GAP SJ_SECOND
/* A backlog may take a few ticks to read. */
#define SJ_STALL_DRAIN (100 * SJ_MILLISECOND)

/* Start from all zeros. */
typedef struct sj_stall {
    uint64_t ran_at, stale_until;
} sj_stall;

/* Call it each tick. */
static inline void sj_stall_note(sj_stall *stall, uint64_t now)
{
    if (now <= stall->ran_at) return;
    if (stall->ran_at && now - stall->ran_at > SJ_STALL_GAP)
        stall->stale_until = now + SJ_STALL_DRAIN;
    stall->ran_at = now;
}

static inline bool sj_stall_is_draining(const sj_stall *stall)
{
    return stall->ran_at < stall->stale_until;
}

#endif
