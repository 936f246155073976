# A folder for each pass, of shaders that say what must be true after it: see ../cases/check.py.
file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
foreach(pass IN LISTS entries)
    if(IS_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/${pass})
        vkhone_python_test(${pass} ../cases/check.py ${CMAKE_CURRENT_SOURCE_DIR}/${pass})
    endif()
endforeach()

vkhone_python_test(debug-information debug_information.py)
