# Builds the page's parts into the program, each as a constant named after its file.
set(page_constants "")
foreach(page_file body.html style.css
                  elements.js charts.js sliders.js examples.js evolution.js sections.js)
  set(page_path ${PROJECT_SOURCE_DIR}/src/report/page/${page_file})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page_path})
  file(READ ${page_path} page_text)
  string(MAKE_C_IDENTIFIER ${page_file} page_name)
  string(APPEND page_constants
         "constexpr std::string_view ${page_name} = R\"page(${page_text})page\";\n")
endforeach()
file(CONFIGURE OUTPUT generated/page_parts.inc CONTENT "@page_constants@" @ONLY)
target_include_directories(report PRIVATE ${PROJECT_BINARY_DIR}/generated)
