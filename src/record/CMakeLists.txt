# The recorder, with the scene's data and writer. It leaves out the reader, and so cJSON.
file(GLOB sources CONFIGURE_DEPENDS *.c)
list(APPEND sources ../scene/form.c ../scene/form_bodies.c ../scene/form_script.c
     ../scene/geometry.c ../scene/scene.c ../scene/write.c ../util/arena.c ../util/array.c
     ../util/file.c ../util/number.c ../util/string_map.c ../util/text.c ../util/utf8.c)
add_library(physsim_record_parts OBJECT ${sources})
set_target_properties(physsim_record_parts PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(physsim_record_parts PRIVATE include .. ../../lib/include)

# Those parts have names such as text_add(). Joined into one object, they can be made local, so that
# the static library cannot clash with a program's own.
set(object ${CMAKE_CURRENT_BINARY_DIR}/record.o)
add_custom_command(OUTPUT ${object} DEPENDS physsim_record_parts $<TARGET_OBJECTS:physsim_record_parts>
                   COMMAND ${CMAKE_LINKER} -r $<TARGET_OBJECTS:physsim_record_parts> -o ${object}
                   COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=phys_* ${object}
                   COMMAND_EXPAND_LISTS VERBATIM)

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
add_recorder(record_shared SHARED $<TARGET_OBJECTS:physsim_record_parts> physsim_shared)
if(NOT PHYSSIM_SANITIZERS) # Whose run-time libraries clang leaves to the program.
  target_link_options(physsim_record_shared PRIVATE LINKER:-z,defs)
endif()
set_target_properties(physsim_record_shared PROPERTIES VERSION ${PROJECT_VERSION}
                      SOVERSION ${PHYSSIM_SOVERSION} INSTALL_RPATH $ORIGIN)
