/* The receiving thread's view of what is heard: which voice has which of the playback's streams. */
#ifndef SJ_VOICE_AUDIO_SOURCES_H
#define SJ_VOICE_AUDIO_SOURCES_H

#include "voice/audio/nametags.h"
#include "voice/audio/playback.h"

/* A voice keeps its seat through a pause, and so what was learnt of its link, until it is needed.
 */
typedef struct sj_seat {
    bool taken;
    uint16_t id; /* a channel, or a speaker as on the wire */
    uint8_t filter, flags;
    float volume, pan;
    uint32_t serial; /* of the latest delivery */
    uint64_t heard;
} sj_seat;

typedef struct sj_sources {
    sj_playback *playback;
    sj_nametags tags;
    sj_seat seats[SJ_CHANNEL_STREAMS + SJ_MOST_NEARBY_STREAMS];
    uint32_t max_nearby;
    uint64_t now, received;
} sj_sources;

/* Takes a NEARBY or BUS packet. False if it is malformed. */
bool sj_sources_hear(sj_sources *sources, const sj_wire *wire, bool is_stale);

/* Silences a speaker at once. A player takes their speakerphone with them, but not the reverse. */
void sj_sources_remove(sj_sources *sources, uint16_t speaker);
void sj_sources_remove_all(sj_sources *sources);

/* Silences the quietest voices nearby if there are more than that. */
void sj_sources_limit(sj_sources *sources, uint32_t max_nearby);

/* Passes on a change of volume in the name tags. */
void sj_sources_update_volumes(sj_sources *sources);

/* Fills in all but `size`. */
bool sj_sources_describe(const sj_sources *sources, uint32_t index, sj_voice_source *source);

#endif
