# The recorder, with the scene's data and writer. It leaves out the reader, and so cJSON.
file(GLOB sources CONFIGURE_DEPENDS *.c)
list(APPEND sources ../scene/form.c ../scene/form_bodies.c ../scene/form_script.c
     ../scene/geometry.c ../scene/scene.c ../scene/write.c ../util/arena.c ../util/array.c
     ../util/file.c ../util/number.c ../util/string_map.c ../util/text.c ../util/utf8.c)
list(APPEND sources ../platform/${PHYSSIM_PLATFORM}/files.c)
if(WIN32)
  list(APPEND sources ../platform/windows/wide.c)
endif()
add_library(physsim_record_parts OBJECT ${sources})
set_target_properties(physsim_record_parts PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(physsim_record_parts PRIVATE include .. ../../lib/include)

# Those parts have names such as text_add(). Joined into one object, they can be made local, so that
# the static library cannot clash with a program's own.
set(parts $<TARGET_OBJECTS:physsim_record_parts>)
set(object ${CMAKE_CURRENT_BINARY_DIR}/record.o)
if(MSVC OR EMSCRIPTEN) # Their tools cannot.
  set(object ${parts})
else()
  # MinGW keeps each import's address in a section that the linker merges by name.
  set(hide COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=phys_*
                   --keep-global-symbol=.refptr.* ${object})
  if(APPLE) # Its linker makes hidden names local as it joins.
    set(hide "")
  endif()
  add_custom_command(OUTPUT ${object} DEPENDS physsim_record_parts ${parts}
                     COMMAND ${CMAKE_LINKER} -r ${parts} -o ${object} ${hide}
                     COMMAND_EXPAND_LISTS VERBATIM)
endif()

function(add_recorder name kind objects engine)
  add_library(physsim_${name} ${kind} ${objects})
  add_library(physsim::${name} ALIAS physsim_${name})
  set_target_properties(physsim_${name} PROPERTIES OUTPUT_NAME physsim-record EXPORT_NAME ${name}
                                                   LINKER_LANGUAGE C)
  target_include_directories(physsim_${name}
                             INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
  target_link_libraries(physsim_${name} PUBLIC ${engine})
endfunction()

add_recorder(record STATIC ${object} physsim)
if(TARGET physsim_shared)
  add_recorder(record_shared SHARED ${parts} physsim_shared)
  set_target_properties(physsim_record_shared PROPERTIES VERSION ${PROJECT_VERSION}
                        SOVERSION ${PHYSSIM_SOVERSION} INSTALL_RPATH $ORIGIN)
  export_public_names(physsim_record_shared include/physsim)
  if(APPLE)
    set_target_properties(physsim_record_shared PROPERTIES INSTALL_RPATH @loader_path)
  elseif(NOT WIN32 AND NOT PHYSSIM_SANITIZERS) # Whose run-time libraries clang leaves to the program.
    target_link_options(physsim_record_shared PRIVATE LINKER:-z,defs)
  endif()
endif()
