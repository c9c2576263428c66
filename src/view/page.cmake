# Joins the files of page/ and three.js into the string that page.c fills in.

find_file(PHYSSIM_THREE_JS three.min.js PATHS /usr/share/javascript/three
          NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH DOC "three.js, revision 111")
find_file(PHYSSIM_THREE_ORBIT OrbitControls.js PATHS /usr/share/javascript/three/examples/js/controls
          NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH DOC "The orbit controls of three.js")
find_file(PHYSSIM_THREE_LICENCE copyright PATHS /usr/share/doc/libjs-three
          NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH DOC "The licence notice of three.js")

# Reads files, one after another, into a variable. A change to any configures the build again.
function(read_parts variable)
  set(whole "")
  foreach(path IN LISTS ARGN)
    file(READ ${path} part)
    string(APPEND whole "${part}\n")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  endforeach()
  set(${variable} "${whole}" PARENT_SCOPE)
endfunction()

# Debian's file covers the whole source package; only the library's holder and terms are wanted.
function(read_licence variable)
  read_parts(notice ${PHYSSIM_THREE_LICENCE})
  string(REGEX MATCH "\nFiles: \\*\n(Copyright:[^\n]*)" holder "${notice}")
  set(holder "${CMAKE_MATCH_1}")
  if(holder AND notice MATCHES "\n\nLicense: Expat(\n .*)")
    string(REGEX REPLACE "\n \\.?" "\n" notice "${holder}\n${CMAKE_MATCH_1}")
  endif()
  string(REPLACE "<" "&lt;" notice "${notice}")
  set(${variable} "${notice}" PARENT_SCOPE)
endfunction()

function(make_page output)
  if(NOT (EXISTS "${PHYSSIM_THREE_JS}" AND EXISTS "${PHYSSIM_THREE_ORBIT}"
          AND EXISTS "${PHYSSIM_THREE_LICENCE}"))
    message(WARNING "three.js was not found, so `physsim view` will not work. Install libjs-three.")
    file(WRITE ${output} "")
    return()
  endif()
  set(folder ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/page)
  set(scripts dom bits tracks wheels contacts problems replay materials terrain models instances
              overlay marks painter viewport timeline list alerts sidebar inspector address keys
              player main)
  list(TRANSFORM scripts REPLACE ".+" "${folder}/\\0.js")
  read_parts(SCRIPTS ${scripts})
  read_parts(STYLE ${folder}/style.css)
  read_parts(THREE ${PHYSSIM_THREE_JS} ${PHYSSIM_THREE_ORBIT})
  read_licence(LICENCE)
  configure_file(${folder}/page.html ${output} @ONLY)
endfunction()

# A compiler reads a megabyte of string in no time, where it would labour over an array.
function(embed_page page output)
  file(READ ${page} content)
  string(REPLACE "\\" "\\\\" content "${content}")
  string(REPLACE "\"" "\\\"" content "${content}")
  string(REPLACE "?" "\\?" content "${content}") # Two would begin a trigraph.
  string(REPLACE "\n" "\\n\"\n\"" content "${content}")
  file(CONFIGURE OUTPUT ${output} CONTENT "const char page_template[] = \"@content@\";\n" @ONLY)
endfunction()

make_page(${CMAKE_CURRENT_BINARY_DIR}/page.html)
embed_page(${CMAKE_CURRENT_BINARY_DIR}/page.html ${CMAKE_CURRENT_BINARY_DIR}/page_template.c)
target_sources(physsim_app PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/page_template.c)
