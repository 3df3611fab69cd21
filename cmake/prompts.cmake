# Builds configs/prompts/ and configs/team.yml into the program, so that it needs no file beside it.
set(prompt_folder ${PROJECT_SOURCE_DIR}/configs/prompts)
file(GLOB prompt_files CONFIGURE_DEPENDS RELATIVE ${prompt_folder} ${prompt_folder}/*/*.txt)
set(prompt_table "")
foreach(prompt_file IN LISTS prompt_files)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${prompt_folder}/${prompt_file})
  file(READ ${prompt_folder}/${prompt_file} prompt_text)
  string(REGEX REPLACE "\\.txt$" "" prompt_name ${prompt_file})
  string(APPEND prompt_table "{\"${prompt_name}\", R\"prompt(${prompt_text})prompt\"},\n")
endforeach()
file(CONFIGURE OUTPUT generated/built_in_prompts.inc CONTENT "@prompt_table@" @ONLY)

set(team_file ${PROJECT_SOURCE_DIR}/configs/team.yml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${team_file})
file(READ ${team_file} team_text)
file(CONFIGURE OUTPUT generated/built_in_team.inc CONTENT "R\"team(@team_text@)team\"\n" @ONLY)

target_include_directories(recipe PRIVATE ${PROJECT_BINARY_DIR}/generated)
