#include "voice/router/nearby.h"

#include "voice/wire/sound.h"

/* A speaker keeps their place with a listener through a pause this long. */
#define SLOT_LIFE (500 * SJ_MILLISECOND)
/* To take a place, a voice must be 2 dB louder; or two near the limit would trade it each frame. */
#define EVICTION_MARGIN 1.25F
#define EASILY_HEARD 0.1F
/* Nearer than this, a voice moves toward the centre instead of swinging around the head. */
#define HEAD_RADIUS 0.25F

static float range_of(const sj_voice_settings *settings, const sj_scene_player *speaker)
{
    if (speaker->distance > 0)
        return fminf(speaker->distance,
                     settings->range_limit > 0 ? settings->range_limit : settings->range_shout);
    if (speaker->range == SJ_VOICE_WHISPER) return settings->range_whisper;
    return speaker->range == SJ_VOICE_SHOUT ? settings->range_shout : settings->range_normal;
}

static bool is_behind_glass(const sj_voice_router *router, const sj_voice_position *a,
                            const sj_voice_position *b, float distance)
{
    bool a_closed = a->vehicle == SJ_VOICE_CLOSED_VEHICLE;
    bool b_closed = b->vehicle == SJ_VOICE_CLOSED_VEHICLE;
    if (!sj_router_has(router, SJ_VOICE_VEHICLES_MUFFLE) || (!a_closed && !b_closed)) return false;
    if (a->vehicle_id || b->vehicle_id) return a->vehicle_id != b->vehicle_id;
    return !a_closed || !b_closed || distance >= router->settings.same_vehicle_distance;
}

static float ask_the_game(sj_voice_router *router, uint32_t speaker, uint32_t listener)
{
    router->scene.busy++;
    float gain = router->occlusion(router->scene.context, speaker, listener);
    router->scene.busy--;
    return gain > 0 ? fminf(gain, 1) : 0;
}

/* Fills in volume and pan, and may add a flag. False if nothing would be heard. */
static bool carry(sj_voice_router *router, uint32_t speaker, uint32_t listener, float range,
                  sj_wire *packet)
{
    const sj_voice_position *from = &router->scene.players[speaker].position;
    const sj_voice_position *to = &router->scene.players[listener].position;
    float dx = from->x - to->x, dy = from->y - to->y, dz = from->z - to->z;
    float distance = sqrtf(dx * dx + dy * dy + dz * dz);
    float volume = powf(fmaxf(1 - distance / range, 0), router->settings.falloff);
    if (is_behind_glass(router, from, to, distance)) {
        volume *= router->settings.vehicle_gain;
        packet->audio.flags |= SJ_AUDIO_MUFFLED;
    }
    if (router->occlusion && volume > SJ_INAUDIBLE) {
        float gain = ask_the_game(router, speaker, listener);
        volume *= gain;
        if (gain < 1) packet->audio.flags |= SJ_AUDIO_MUFFLED;
    }
    const sj_station *head = &router->stations[listener];
    float side = to->flags & SJ_VOICE_NO_HEADING
                     ? dx / range
                     : (dx * head->right_x + dy * head->right_y) / fmaxf(distance, HEAD_RADIUS);
    packet->audio.volume = volume;
    packet->audio.pan = fminf(fmaxf(side, -1), 1) * router->settings.pan_strength;
    return volume > SJ_INAUDIBLE;
}

/* Finds the voice a place among the listener's nearest, if it deserves one. */
static bool admit(const sj_voice_router *router, sj_ear *ear, sj_ear_slot voice)
{
    uint32_t nearest = router->settings.nearest, limit = nearest ? nearest : SJ_MOST_NEAREST;
    sj_ear_slot *quietest = NULL;
    if (ear->slot_count > limit) ear->slot_count = limit;
    for (uint32_t i = 0; i < ear->slot_count;) {
        sj_ear_slot *slot = &ear->slots[i];
        if (slot->speaker == voice.speaker) {
            *slot = voice;
            return true;
        }
        if (voice.sent_at - slot->sent_at > SLOT_LIFE) {
            *slot = ear->slots[--ear->slot_count];
            continue;
        }
        if (!quietest || slot->volume < quietest->volume) quietest = slot;
        i++;
    }
    if (ear->slot_count < limit)
        ear->slots[ear->slot_count++] = voice;
    else if (quietest && voice.volume > quietest->volume * EVICTION_MARGIN)
        *quietest = voice;
    else
        return nearest == 0;
    return true;
}

static bool may_hear(const sj_voice_router *router, const sj_ear *origin, uint32_t listener,
                     bool from_speakerphone)
{
    const sj_voice_scene *scene = &router->scene;
    uint8_t flags = scene->players[listener].flags;
    if (listener == origin->player || flags & SJ_VOICE_DEAFENED ||
        sj_scene_mutes(scene, listener, origin->player))
        return false;
    if (scene->players[origin->player].flags & ~flags & SJ_VOICE_SPECTATOR &&
        !sj_router_has(router, SJ_VOICE_SPECTATORS_HEARD))
        return false;
    for (uint32_t i = 0; from_speakerphone && i < origin->speakerphone.count; i++)
        if (sj_scene_member(scene, listener, origin->speakerphone.channels[i])) return false;
    return true;
}

void sj_nearby_send(sj_voice_router *router, const sj_ear *origin, sj_wire *packet)
{
    const sj_scene_player *speaker = &router->scene.players[origin->player];
    bool dead = (speaker->flags & (SJ_VOICE_DEAD | SJ_VOICE_SPECTATOR)) == SJ_VOICE_DEAD;
    if (!speaker->position.size || (dead && !sj_router_has(router, SJ_VOICE_DEAD_TALK))) return;

    uint8_t flags = packet->audio.flags;
    float range = range_of(&router->settings, speaker);
    uint32_t count = sj_grid_search(&router->grid, &speaker->position, range, router->found);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t listener = router->found[i];
        sj_ear *ear = router->stations[listener].ear;
        packet->audio.flags = flags;
        if (!ear || !may_hear(router, origin, listener, flags & SJ_AUDIO_SPEAKERPHONE) ||
            !carry(router, origin->player, listener, range, packet) ||
            !admit(router, ear,
                   (sj_ear_slot){router->scene.now, packet->audio.volume, packet->player,
                                 origin->ordinal}))
            continue;
        router->counters[SJ_VOICE_COUNTER_NEARBY_FRAMES_SENT]++;
        sj_router_deliver(router, listener, packet);
    }
}

void sj_nearby_forget(sj_voice_router *router, uint32_t player)
{
    if (!router->stations[player].known) return;
    for (uint32_t i = 0; i < router->reachable_count; i++) {
        sj_ear *ear = router->stations[router->reachable[i]].ear;
        for (uint32_t n = ear->slot_count; n-- > 0;)
            if ((ear->slots[n].speaker & ~SJ_VOICE_SPEAKERPHONE_ID) == player)
                ear->slots[n] = ear->slots[--ear->slot_count];
    }
}

bool sj_nearby_was_heard(const sj_ear *listener, uint32_t speaker, uint16_t ordinal, uint64_t now)
{
    for (uint32_t i = 0; i < listener->slot_count; i++) {
        const sj_ear_slot *slot = &listener->slots[i];
        if (slot->speaker == speaker)
            return now - slot->sent_at <= SLOT_LIFE && slot->volume >= EASILY_HEARD &&
                   sj_sequence_lead(slot->ordinal, ordinal) >= 0;
    }
    return false;
}
