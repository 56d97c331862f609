/* The listeners' side of a tick: who hears which of a channel's sounds, and speakerphones. */
#include "voice/router/nearby.h"

#include <string.h>

/* A channel still counts as having sound for this many ticks, so that ducking does not flutter. */
#define DUCK_TICKS 3
/* With this many mixes on one channel, further listeners hear a nearby voice twice instead. */
#define MOST_TAILORED 16
/* And with this many, they make do with one that has no more than they are to hear. */
#define MOST_MIXES 24

/* After more ticks than this, the last sound in an encoder is no part of what follows. */
#define LONGEST_PAUSE 5

typedef struct set_list {
    uint32_t count;
    uint16_t sets[MOST_MIXES];
} set_list;

static bool outranks(const sj_scene_channel *a, const sj_scene_channel *b)
{
    return a->priority != b->priority ? a->priority > b->priority : a->id < b->id;
}

static bool hears_on_a_better_channel(const sj_voice_router *router, const sj_seat *voice,
                                      uint32_t listener)
{
    const sj_voice_scene *scene = &router->scene;
    for (const sj_member *m = scene->players[voice->member.player].memberships; m;
         m = m->next_of_player)
        if (((const sj_seat *)m)->spoke_at == router->mixer.tick &&
            outranks(m->channel, voice->member.channel) &&
            sj_scene_member(scene, listener, m->channel->id))
            return true;
    return false;
}

static bool wants(const sj_voice_router *router, uint32_t listener, const sj_seat *from)
{
    return from->member.player != listener &&
           !(sj_router_has(router, SJ_VOICE_PAIR_MUTES_CHANNELS) &&
             sj_scene_mutes(&router->scene, listener, from->member.player));
}

static uint16_t sounds_for(const sj_voice_router *router, const sj_bus *bus, const sj_ear *ear,
                           bool tailored)
{
    uint32_t set = bus->beeper && wants(router, ear->player, bus->beeper) ? SJ_BEEP_BIT : 0;
    for (uint32_t i = 0; i < bus->voice_count; i++) {
        const sj_seat *voice = bus->voices[i];
        const sj_feed *feed = router->stations[voice->member.player].ear->feed;
        if (!wants(router, ear->player, voice) ||
            (tailored &&
             sj_nearby_was_heard(ear, feed->player, feed->source.last, router->scene.now)) ||
            (feed->buses > 1 && hears_on_a_better_channel(router, voice, ear->player)))
            continue;
        set |= 1U << i;
    }
    return (uint16_t)set;
}

static bool has_voice(const sj_mixer *mixer, const sj_bus *bus)
{
    return bus->spoke_at && mixer->tick - bus->spoke_at <= DUCK_TICKS;
}

static float gain_for(const sj_voice_router *router, const sj_seat *seat)
{
    const sj_scene_player *player = &router->scene.players[seat->member.player];
    uint32_t policy = player->has_policy ? player->policy : router->settings.policy;
    if (policy == SJ_VOICE_MIX) return 1;
    for (const sj_member *m = player->memberships; m; m = m->next_of_player) {
        if (m->channel->priority <= seat->member.channel->priority ||
            !has_voice(&router->mixer, (const sj_bus *)m->channel))
            continue;
        if (policy == SJ_VOICE_EXCLUSIVE) return 0;
        if (seat->sounds == SJ_BEEP_BIT) return 1;
        return player->has_policy ? player->duck_level : router->settings.duck_level;
    }
    return 1;
}

static bool has_speakerphone(const sj_voice_router *router, uint32_t player)
{
    return router->scene.players[player].speakerphone &&
           sj_router_has(router, SJ_VOICE_SPEAKERPHONES);
}

static uint16_t best_subset(const set_list *list, uint16_t wanted)
{
    uint16_t best = 0;
    for (uint32_t i = 0; i < list->count; i++)
        if (!(list->sets[i] & ~wanted) && list->sets[i] > best) best = list->sets[i];
    return best;
}

static void group_listeners(sj_voice_router *router, const sj_bus *bus, set_list *list)
{
    list->count = 0;
    for (sj_member *m = bus->channel.members; m; m = m->next_in_channel) {
        sj_seat *seat = (sj_seat *)m;
        const sj_ear *ear = router->stations[m->player].ear;
        bool tailored =
            sj_router_has(router, SJ_VOICE_NO_DOUBLE_PLAY) && list->count < MOST_TAILORED;
        bool listens = ear && !(router->scene.players[m->player].flags & SJ_VOICE_DEAFENED);
        seat->sounds = listens ? sounds_for(router, bus, ear, tailored) : 0;
        if (!seat->sounds) continue;
        seat->gain = gain_for(router, seat);
        if (seat->gain <= SJ_INAUDIBLE && !has_speakerphone(router, m->player)) {
            seat->sounds = 0;
            continue;
        }
        if (list->count == MOST_MIXES) seat->sounds = best_subset(list, seat->sounds);
        if (!seat->sounds) continue;
        sj_audience *audience = &router->mixer.audiences[seat->sounds];
        if (audience->size++ == 0) list->sets[list->count++] = seat->sounds;
        /* Later runs have higher numbers, and are likelier to be going still. */
        if (seat->run > audience->run) audience->run = seat->run;
    }
}

/*
 * A mix for this tick that carries on from `run`, where that is still there; or NULL. It may copy
 * an encoder that has been claimed, so claim all that a channel needs before encoding any.
 */
static sj_mix *claim(sj_voice_router *router, uint64_t run)
{
    sj_mixer *mixer = &router->mixer;
    sj_mix *parent = NULL, *mix = NULL;
    for (sj_mix *other = mixer->mixes; other; other = other->next) {
        if (other->run == run && other->used_at + LONGEST_PAUSE >= mixer->tick) parent = other;
        if (!mix && other->used_at + 1 < mixer->tick) mix = other;
    }
    if (parent && parent->used_at != mixer->tick) {
        mix = parent;
    } else {
        if (!mix) {
            mix = sj_mix_create(&router->scene.allocator);
            if (!mix) {
                router->counters[SJ_VOICE_DROP_NO_MEMORY]++;
                return NULL;
            }
            mix->next = mixer->mixes;
            mixer->mixes = mix;
        }
        sj_mix_start(mix, parent);
        mix->run = ++mixer->runs;
    }
    mix->used_at = mixer->tick;
    mix->needed_at = router->scene.now;
    memset(mix->samples, 0, sizeof mix->samples);
    return mix;
}

static void add(float *restrict sum, const float *restrict samples)
{
    for (int i = 0; i < SJ_MIX_SAMPLES; i++)
        sum[i] += samples[i];
}

static void encode(sj_voice_router *router, sj_mix *mix)
{
    router->counters[SJ_VOICE_COUNTER_ENCODES]++;
    sj_mix_encode(mix, &router->settings);
}

static void render(sj_voice_router *router, const sj_bus *bus, uint32_t set, sj_mix *mix)
{
    sj_mixer *mixer = &router->mixer;
    uint32_t voices = 0;
    for (uint32_t i = 0; i < bus->voice_count; i++) {
        if (!(set >> i & 1)) continue;
        add(mix->samples, mixer->sounds[i]);
        voices++;
    }
    if (voices > 1 && bus->channel.filter == SJ_VOICE_RADIO &&
        sj_router_has(router, SJ_VOICE_GARBLE))
        sj_garble(mix->samples, mixer->tick, &mixer->noise);
    if (set & SJ_BEEP_BIT) add(mix->samples, mixer->sounds[SJ_BUS_VOICES]);
    encode(router, mix);
}

static void make_sounds(sj_voice_router *router, const sj_bus *bus)
{
    sj_mixer *mixer = &router->mixer;
    const sj_band *band = bus->channel.filter == SJ_VOICE_RADIO ? &mixer->radio : &mixer->phone;
    for (uint32_t i = 0; i < bus->voice_count; i++) {
        sj_seat *voice = bus->voices[i];
        const sj_feed *feed = router->stations[voice->member.player].ear->feed;
        sj_band_apply(band, &voice->filter, &mixer->noise, feed->samples, mixer->sounds[i]);
    }
    if (bus->beeper) sj_beep(mixer->sounds[SJ_BUS_VOICES], bus->beep_is_press);
}

static void put_on_speakerphone(sj_voice_router *router, const sj_seat *seat, const sj_mix *mix)
{
    sj_ear *holder = router->stations[seat->member.player].ear;
    sj_speakerphone *phone = &holder->speakerphone;
    if (phone->count == SJ_SPEAKERPHONE_CHANNELS) return;
    if (phone->count == 0) {
        phone->next = router->mixer.speakerphones;
        router->mixer.speakerphones = holder;
    }
    phone->channels[phone->count] = seat->member.channel->id;
    phone->mixes[phone->count++] = mix;
}

static void send_to_listeners(sj_voice_router *router, const sj_bus *bus)
{
    sj_wire packet = {.tag = SJ_TAG_BUS, .channel = bus->channel.id, .value = bus->channel.filter};
    for (sj_member *m = bus->channel.members; m; m = m->next_in_channel) {
        sj_seat *seat = (sj_seat *)m;
        const sj_mix *mix = router->mixer.audiences[seat->sounds].mix;
        if (!mix || !mix->size) continue;
        seat->run = mix->run;
        if (has_speakerphone(router, m->player)) put_on_speakerphone(router, seat, mix);
        if (seat->gain <= SJ_INAUDIBLE) continue;
        packet.audio.sequence = ++seat->sequence;
        packet.audio.volume = seat->gain;
        packet.audio.opus = mix->opus;
        packet.audio.size = mix->size;
        router->counters[SJ_VOICE_COUNTER_CHANNEL_FRAMES_SENT]++;
        sj_router_deliver(router, m->player, &packet);
    }
}

void sj_bus_play(sj_voice_router *router, sj_bus *bus)
{
    sj_audience *audiences = router->mixer.audiences;
    set_list list;
    group_listeners(router, bus, &list);
    if (list.count == 0) return;
    make_sounds(router, bus);
    for (uint32_t i = 0; i < list.count; i++)
        audiences[list.sets[i]].mix = claim(router, audiences[list.sets[i]].run);
    for (uint32_t i = 0; i < list.count; i++)
        if (audiences[list.sets[i]].mix)
            render(router, bus, list.sets[i], audiences[list.sets[i]].mix);
    send_to_listeners(router, bus);
    for (uint32_t i = 0; i < list.count; i++)
        audiences[list.sets[i]] = (sj_audience){0};
}

/* One channel's frame is passed on as it is. Several need a mix, which all who have them share. */
static const sj_mix *speakerphone_mix(sj_voice_router *router, sj_speakerphone *phone)
{
    sj_mixer *mixer = &router->mixer;
    if (phone->count == 1) return phone->mixes[0];
    for (uint32_t i = 0; i < mixer->blend_count; i++) {
        const sj_blend *blend = &mixer->blends[i];
        if (blend->count == phone->count &&
            memcmp(blend->parts, phone->mixes, phone->count * sizeof(sj_mix *)) == 0) {
            phone->run = blend->mix->run;
            return blend->mix;
        }
    }
    if (mixer->blend_count == SJ_MOST_BLENDS) return phone->mixes[0];
    sj_mix *mix = claim(router, phone->run);
    if (!mix) return NULL;
    phone->run = mix->run;
    sj_blend *blend = &mixer->blends[mixer->blend_count++];
    *blend = (sj_blend){.count = phone->count, .mix = mix};
    for (uint32_t i = 0; i < phone->count; i++) {
        blend->parts[i] = phone->mixes[i];
        add(mix->samples, phone->mixes[i]->samples);
    }
    encode(router, mix);
    return mix;
}

void sj_speakerphone_play(sj_voice_router *router, sj_ear *holder)
{
    sj_speakerphone *phone = &holder->speakerphone;
    const sj_mix *mix = speakerphone_mix(router, phone);
    if (mix && mix->size) {
        router->stations[holder->player].known = true;
        sj_nearby_send(router, holder,
                       &(sj_wire){.tag = SJ_TAG_NEARBY,
                                  .player = holder->player | SJ_VOICE_SPEAKERPHONE_ID,
                                  .audio = {.sequence = ++phone->sequence,
                                            .size = mix->size,
                                            .flags = SJ_AUDIO_SPEAKERPHONE,
                                            .opus = mix->opus}});
    }
    phone->count = 0;
}
