/*
 * Channel ids. The first 32 each have a bit of Voice_SetTransmitting()'s mask, so they are
 * preferred. They take turns, so that a script's stale id does not name the very next channel. A
 * channel goes with the script that made it.
 */
#include "plugin.h"

#define LOW_CHANNELS 32

static uint32_t pick_id(struct plugin *plugin)
{
    for (int i = 0; i < LOW_CHANNELS; i++) {
        plugin->last_low_channel = plugin->last_low_channel % LOW_CHANNELS + 1;
        if (!sj_voice_scene_has_channel(plugin->scene, plugin->last_low_channel))
            return plugin->last_low_channel;
    }
    if (plugin->lowest_free_channel <= LOW_CHANNELS) plugin->lowest_free_channel = LOW_CHANNELS + 1;
    while (sj_voice_scene_has_channel(plugin->scene, plugin->lowest_free_channel))
        plugin->lowest_free_channel++;
    return plugin->lowest_free_channel;
}

uint32_t channel_create(struct plugin *plugin, const amx *owner, sj_voice_filter filter,
                        uint32_t priority)
{
    uint32_t channel = pick_id(plugin);
    if (channel == SJ_VOICE_NONE ||
        sj_voice_scene_set_channel(plugin->scene, channel, filter, priority) != SJ_OK)
        return 0;
    plugin->channel_owners[channel] = (uint8_t)plugin_place_of(plugin, owner);
    return channel;
}

void channel_destroy(struct plugin *plugin, uint32_t channel)
{
    sj_voice_scene_remove_channel(plugin->scene, channel);
    if (channel > LOW_CHANNELS && channel < plugin->lowest_free_channel)
        plugin->lowest_free_channel = channel;
}

void channels_release(struct plugin *plugin, size_t script_place)
{
    for (uint32_t channel = 1; channel < SJ_VOICE_NONE; channel++)
        if (plugin->channel_owners[channel] == script_place &&
            sj_voice_scene_has_channel(plugin->scene, channel))
            channel_destroy(plugin, channel);
}
