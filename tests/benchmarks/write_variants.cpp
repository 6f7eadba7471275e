// write_variants COURSE FOLDER: writes every answer in the course's variants.yaml files, with the rest of its
// starter, as FOLDER/ASSIGNMENT/right-NAME or wrong-NAME.

#include <iostream>

#include "authoring/variants.hpp"
#include "rubric/course.hpp"

int main(int argc, char** argv) try {
  using namespace cugrade;
  if (argc != 3) throw std::invalid_argument("usage: write_variants COURSE FOLDER");
  const Course course(argv[1]);
  for (const std::string& name : course.assignment_names()) {
    const Assignment assignment = course.load(name);
    for (const authoring::Variant& variant : authoring::read_variants(assignment).answers) {
      const Path folder =
          Path(argv[2]) / name / ((variant.expectation.loses.empty() ? "right-" : "wrong-") + variant.name);
      create_directories(folder);
      copy(assignment.starter_folder, folder, std::filesystem::copy_options::recursive);
      write_files(folder, variant.files);
    }
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
