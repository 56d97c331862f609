target_sources(sanjuro_objects PRIVATE pipe.c shaper.c simulator.c timeline.c udp.c udp_burst.c
  udp_native.c)
if(WIN32)
  target_sources(sanjuro_objects PRIVATE udp_windows.c)
else()
  target_sources(sanjuro_objects PRIVATE udp_posix.c)
endif()
