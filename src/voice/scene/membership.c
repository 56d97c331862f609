/* A scene's channels, and who is in them. */
#include "voice/scene/scene.h"

#include "base/memory.h"

#include <string.h>

static sj_result check_channel_id(sj_voice_scene *scene, uint32_t channel)
{
    sj_result result = sj_scene_check(scene);
    if (result != SJ_OK || channel < SJ_VOICE_NONE) return result;
    return sj_scene_refuse(scene, "a channel id", channel, "below 65535");
}

static sj_result check_channel(sj_voice_scene *scene, uint32_t channel)
{
    sj_result result = check_channel_id(scene, channel);
    return result != SJ_OK || sj_scene_channel_at(scene, channel) ? result : SJ_ERR_GONE;
}

static sj_result check_both(sj_voice_scene *scene, uint32_t player, uint32_t channel)
{
    sj_result result = sj_scene_check_player(scene, player);
    return result == SJ_OK ? check_channel(scene, channel) : result;
}

static bool make_room(sj_voice_scene *scene, uint32_t channel)
{
    const size_t item = sizeof(sj_scene_channel *);
    if (channel < scene->channel_room) return true;
    uint32_t room = 64;
    while (room <= channel)
        room *= 2;
    sj_scene_channel **larger = sj_allocate_zeroed(&scene->allocator, room, item);
    if (!larger) return false;
    if (scene->channels) memcpy(larger, scene->channels, scene->channel_room * item);
    sj_release(&scene->allocator, scene->channels, scene->channel_room * item);
    scene->channels = larger;
    scene->channel_room = room;
    return true;
}

sj_result sj_voice_scene_set_channel(sj_voice_scene *scene, uint32_t channel,
                                     sj_voice_filter filter, uint32_t priority)
{
    sj_result result = check_channel_id(scene, channel);
    if (result != SJ_OK) return result;
    if ((unsigned)filter > SJ_VOICE_PHONE)
        return sj_scene_refuse(scene, "a filter", filter, "0 to 2");
    if (priority > UINT8_MAX) return sj_scene_refuse(scene, "a priority", priority, "0 to 255");
    if (!make_room(scene, channel)) return SJ_ERR_MEMORY;
    sj_scene_channel *record = scene->channels[channel];
    if (!record) {
        record = sj_allocate_zeroed(&scene->allocator, 1, scene->channel_size);
        if (!record) return SJ_ERR_MEMORY;
        scene->channels[channel] = record;
        scene->channel_count++;
    }
    record->id = (uint16_t)channel;
    record->filter = (uint8_t)filter;
    record->priority = (uint8_t)priority;
    record->stamp = scene->stamp;
    scene->changed(scene, &(sj_change){.kind = SJ_CHANGE_CHANNEL, .channel = record});
    return SJ_OK;
}

sj_result sj_voice_scene_remove_channel(sj_voice_scene *scene, uint32_t channel)
{
    sj_result result = check_channel(scene, channel);
    if (result != SJ_OK) return result;
    sj_scene_channel *record = scene->channels[channel];
    while (record->members)
        sj_scene_drop_member(scene, record->members);
    scene->changed(scene, &(sj_change){.kind = SJ_CHANGE_CHANNEL_GOING, .channel = record});
    scene->channels[channel] = NULL;
    scene->channel_count--;
    sj_release(&scene->allocator, record, scene->channel_size);
    return SJ_OK;
}

sj_member *sj_scene_member(const sj_voice_scene *scene, uint32_t player, uint32_t channel)
{
    sj_member *member = scene->players[player].memberships;
    while (member && member->channel->id != channel)
        member = member->next_of_player;
    return member;
}

static void tell(sj_voice_scene *scene, sj_change_kind kind, sj_member *member)
{
    scene->changed(scene, &(sj_change){.kind = kind,
                                       .player = member->player,
                                       .channel = member->channel,
                                       .member = member});
}

sj_result sj_scene_join(sj_voice_scene *scene, uint32_t player, uint32_t channel, sj_key key)
{
    sj_result result = check_both(scene, player, channel);
    if (result != SJ_OK) return result;
    sj_member *member = sj_scene_member(scene, player, channel);
    if (!member) {
        member = sj_allocate_zeroed(&scene->allocator, 1, scene->member_size);
        if (!member) return SJ_ERR_MEMORY;
        sj_scene_channel *record = scene->channels[channel];
        *member = (sj_member){.next_of_player = scene->players[player].memberships,
                              .next_in_channel = record->members,
                              .link_in_channel = &record->members,
                              .channel = record,
                              .player = (uint16_t)player};
        if (record->members) record->members->link_in_channel = &member->next_in_channel;
        record->members = scene->players[player].memberships = member;
        record->member_count++;
    }
    sj_scene_touch(scene, player);
    member->stamp = scene->stamp;
    if (key != SJ_KEY_BY_MASK) member->key = (uint8_t)key;
    tell(scene, SJ_CHANGE_JOINED, member);
    return SJ_OK;
}

sj_result sj_voice_scene_join(sj_voice_scene *scene, uint32_t player, uint32_t channel)
{
    return sj_scene_join(scene, player, channel, SJ_KEY_BY_MASK);
}

void sj_scene_drop_member(sj_voice_scene *scene, sj_member *member)
{
    sj_member **link = &scene->players[member->player].memberships;
    while (*link != member)
        link = &(*link)->next_of_player;
    *link = member->next_of_player;
    *member->link_in_channel = member->next_in_channel;
    if (member->next_in_channel) member->next_in_channel->link_in_channel = member->link_in_channel;
    member->channel->member_count--;
    tell(scene, SJ_CHANGE_LEAVING, member);
    sj_release(&scene->allocator, member, scene->member_size);
}

sj_result sj_voice_scene_leave(sj_voice_scene *scene, uint32_t player, uint32_t channel)
{
    sj_result result = check_both(scene, player, channel);
    sj_member *member = result == SJ_OK ? sj_scene_member(scene, player, channel) : NULL;
    if (member) sj_scene_drop_member(scene, member);
    return result;
}

sj_result sj_scene_set_mask(sj_voice_scene *scene, uint32_t player, bool on, uint32_t mask)
{
    sj_result result = sj_scene_check_player(scene, player);
    if (result != SJ_OK) return result;
    sj_scene_player *record = sj_scene_touch(scene, player);
    record->transmitting = on;
    record->mask = mask;
    scene->changed(scene, &(sj_change){.kind = SJ_CHANGE_KEYS, .player = player});
    return SJ_OK;
}

sj_result sj_scene_transmit_by_mask(sj_voice_scene *scene, uint32_t player, bool on, uint32_t mask)
{
    sj_result result = sj_scene_check_player(scene, player);
    if (result != SJ_OK) return result;
    for (sj_member *m = scene->players[player].memberships; m; m = m->next_of_player)
        m->key = SJ_KEY_BY_MASK;
    return sj_scene_set_mask(scene, player, on, mask);
}

sj_result sj_voice_scene_transmit(sj_voice_scene *scene, uint32_t player, uint32_t channel, bool on)
{
    if (channel == SJ_VOICE_ALL_CHANNELS) return sj_scene_transmit_by_mask(scene, player, on, 0);
    sj_result result = check_both(scene, player, channel);
    if (result != SJ_OK) return result;
    sj_member *member = sj_scene_member(scene, player, channel);
    if (!member) return SJ_ERR_GONE;
    member->key = on ? SJ_KEY_DOWN : SJ_KEY_UP;
    tell(scene, SJ_CHANGE_KEYS, member);
    return SJ_OK;
}

bool sj_voice_scene_has_channel(const sj_voice_scene *scene, uint32_t channel)
{
    return scene && sj_scene_channel_at(scene, channel);
}

bool sj_voice_scene_is_member(const sj_voice_scene *scene, uint32_t player, uint32_t channel)
{
    return scene && player < scene->max_players && sj_scene_member(scene, player, channel);
}

uint32_t sj_voice_scene_members(const sj_voice_scene *scene, uint32_t channel, uint32_t *players,
                                uint32_t room)
{
    const sj_scene_channel *record = scene ? sj_scene_channel_at(scene, channel) : NULL;
    if (!record || (room && !players)) return 0;
    for (const sj_member *m = record->members; m && room > 0; m = m->next_in_channel, room--)
        *players++ = m->player;
    return record->member_count;
}
