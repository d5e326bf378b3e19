# A script that writes OUTPUT, a source that defines page_files() of server/page.h to hold the text files FILES.

set(entries "")
foreach(path IN LISTS FILES)
  cmake_path(GET path FILENAME name)
  file(READ ${path} text)
  string(APPEND entries "    {\"${name}\", R\"embedded(${text})embedded\"},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"server/page.h\"

std::span<const scanlight::server::PageFile> scanlight::server::page_files() {
  static constexpr PageFile kFiles[] = {
${entries}  };
  return kFiles;
}
")
