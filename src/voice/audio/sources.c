#include "voice/audio/sources.h"

#include "voice/wire/sound.h"

#include <string.h>

#define NO_SEAT UINT32_MAX
/* Two voices of much the same volume must not keep taking a seat from each other. */
#define EVICTION_MARGIN 1.1F
/* The playing thread says when a voice has ended. This is for when it is not running. */
#define SILENCE_NS (700 * SJ_MILLISECOND)

typedef struct survey {
    uint32_t audible, quietest, spare;
} survey;

static bool is_channel(uint32_t index)
{
    return index < SJ_CHANNEL_STREAMS;
}

static uint32_t player_of(uint16_t speaker)
{
    return speaker & ~SJ_VOICE_SPEAKERPHONE_ID;
}

static float player_volume(const sj_sources *sources, bool channel, uint16_t id)
{
    if (channel) return 1;
    return sj_nametags_get(&sources->tags, player_of(id))->volume;
}

static float loudness(const sj_sources *sources, uint32_t index)
{
    return sources->seats[index].volume * sources->playback->streams[index].player_volume;
}

static bool is_audible(const sj_sources *sources, uint32_t index)
{
    const sj_seat *seat = &sources->seats[index];
    return seat->taken && seat->serial != sources->playback->streams[index].finished &&
           sources->now - seat->heard < SILENCE_NS;
}

static void vacate(sj_sources *sources, uint32_t index)
{
    sources->seats[index].taken = false;
    sources->seats[index].heard = 0;
    sources->playback->streams[index].tenant++;
}

static survey survey_seats(const sj_sources *sources, bool channel)
{
    survey found = {0, NO_SEAT, NO_SEAT};
    for (uint32_t i = 0; i < sources->playback->stream_count; i++) {
        if (is_channel(i) != channel) continue;
        if (is_audible(sources, i)) {
            if (found.audible++ == 0 || loudness(sources, i) < loudness(sources, found.quietest))
                found.quietest = i;
        } else if (found.spare == NO_SEAT ||
                   sources->seats[i].heard < sources->seats[found.spare].heard) {
            found.spare = i;
        }
    }
    return found;
}

static uint32_t find_seat(const sj_sources *sources, bool channel, uint16_t id)
{
    for (uint32_t i = 0; i < sources->playback->stream_count; i++)
        if (is_channel(i) == channel && sources->seats[i].taken && sources->seats[i].id == id)
            return i;
    return NO_SEAT;
}

static uint32_t admit(sj_sources *sources, bool channel, uint16_t id, float volume)
{
    uint32_t index = find_seat(sources, channel, id);
    if (index != NO_SEAT && is_audible(sources, index)) return index;

    survey found = survey_seats(sources, channel);
    float wanted = player_volume(sources, channel, id);
    if (found.audible >= (channel ? SJ_CHANNEL_STREAMS : sources->max_nearby)) {
        if (volume * wanted <= loudness(sources, found.quietest) * EVICTION_MARGIN) return NO_SEAT;
        vacate(sources, found.quietest);
        found.spare = found.quietest;
    }
    if (index != NO_SEAT) return index;

    vacate(sources, found.spare);
    sources->seats[found.spare].taken = true;
    sources->seats[found.spare].id = id;
    sources->playback->streams[found.spare].player_volume = wanted;
    return found.spare;
}

bool sj_sources_hear(sj_sources *sources, const sj_wire *wire, bool is_stale)
{
    sj_audio_common *common = sources->playback->common;
    bool channel = wire->tag == SJ_TAG_BUS;
    uint16_t id = channel ? wire->channel : wire->player;
    uint32_t samples = sj_opus_samples(wire->audio.opus, wire->audio.size);
    if (samples == 0 || id == SJ_VOICE_NONE) return false;
    sources->received++;

    float volume = sj_confine(wire->audio.volume, 0, 1);
    uint32_t index = is_stale ? NO_SEAT : admit(sources, channel, id, volume);
    if (index == NO_SEAT) {
        common->dropped++;
        return true;
    }
    sj_seat *seat = &sources->seats[index];
    seat->volume = volume;
    seat->pan = 0;
    if (!channel) seat->pan = sj_confine(wire->audio.pan, -1, 1);
    seat->flags = channel ? 0 : wire->audio.flags;
    seat->filter = channel ? wire->value : 0;
    seat->heard = sources->now;

    sj_delivery delivery = {
        .stream = index,
        .tenant = sources->playback->streams[index].tenant,
        .serial = seat->serial + 1,
        .received_ms = (uint32_t)(sources->now / SJ_MILLISECOND),
        .packet = {.volume = volume,
                   .pan = seat->pan,
                   .sequence = wire->audio.sequence,
                   .samples = (uint16_t)(samples * common->per_ms / SJ_MOST_SAMPLES(1)),
                   .size = wire->audio.size,
                   .flags = seat->flags}};
    memcpy(delivery.packet.opus, wire->audio.opus, wire->audio.size);
    if (sj_playback_deliver(sources->playback, &delivery))
        seat->serial++;
    else
        common->dropped++;
    return true;
}

void sj_sources_remove(sj_sources *sources, uint16_t speaker)
{
    for (uint32_t i = SJ_CHANNEL_STREAMS; i < sources->playback->stream_count; i++) {
        const sj_seat *seat = &sources->seats[i];
        if (seat->taken && (seat->id == speaker || player_of(seat->id) == speaker))
            vacate(sources, i);
    }
    if (speaker < SJ_NAMETAG_LIMIT) sj_nametags_forget(&sources->tags, speaker);
}

void sj_sources_remove_all(sj_sources *sources)
{
    for (uint32_t i = 0; i < sources->playback->stream_count; i++)
        vacate(sources, i);
}

void sj_sources_limit(sj_sources *sources, uint32_t max_nearby)
{
    sources->max_nearby = max_nearby;
    for (survey found; (found = survey_seats(sources, false)).audible > max_nearby;)
        vacate(sources, found.quietest);
}

void sj_sources_update_volumes(sj_sources *sources)
{
    for (uint32_t i = SJ_CHANNEL_STREAMS; i < sources->playback->stream_count; i++)
        if (sources->seats[i].taken)
            sources->playback->streams[i].player_volume =
                player_volume(sources, false, sources->seats[i].id);
}

bool sj_sources_describe(const sj_sources *sources, uint32_t index, sj_voice_source *source)
{
    for (uint32_t i = 0; i < sources->playback->stream_count; i++) {
        if (!is_audible(sources, i) || index-- > 0) continue;
        const sj_seat *seat = &sources->seats[i];
        *source = (sj_voice_source){.player = SJ_VOICE_NONE,
                                    .channel = SJ_VOICE_NONE,
                                    .filter = seat->filter,
                                    .flags = seat->flags & SJ_VOICE_MUFFLED,
                                    .volume = seat->volume,
                                    .pan = seat->pan,
                                    .level = sources->playback->streams[i].level,
                                    .queued_ms = sources->playback->streams[i].queued_ms};
        if (is_channel(i)) {
            source->channel = seat->id;
            return true;
        }
        source->player = player_of(seat->id);
        if (seat->id & SJ_VOICE_SPEAKERPHONE_ID) source->flags |= SJ_VOICE_FROM_SPEAKERPHONE;
        memcpy(source->name, sj_nametags_get(&sources->tags, source->player)->name,
               sizeof source->name);
        return true;
    }
    return false;
}
