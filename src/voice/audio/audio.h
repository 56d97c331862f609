/* What the code that joins a player's audio to a client needs of it. */
#ifndef SJ_VOICE_AUDIO_AUDIO_H
#define SJ_VOICE_AUDIO_AUDIO_H

#include "voice/wire/stall.h"

#include <sanjuro/voice/audio.h>

typedef struct sj_voice_carrier {
    sj_client *client;
    uint32_t channel, type;
    sj_stall stall;
} sj_voice_carrier;

/* It starts as all zeros, and nothing in this folder touches it. */
sj_voice_carrier *sj_voice_audio_carrier(sj_voice_audio *audio);

/* sj_voice_audio_receive(), except that sound which `is_stale` is counted and dropped. */
sj_result sj_voice_audio_hear(sj_voice_audio *audio, const void *data, size_t size, uint64_t now,
                              bool is_stale);

#endif
