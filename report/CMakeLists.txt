wick_add_folder(report SOURCES
  characters.cpp
  charts.cpp
  grids.cpp
  intervals.cpp
  progress.cpp
  scale.cpp
  shaded_text.cpp
  svg.cpp
  table.cpp
  units.cpp)
target_link_libraries(wick_report PRIVATE fmt::fmt)
