cmake_minimum_required(VERSION 3.13)
project(chat C)

find_package(llm CONFIG REQUIRED)
add_executable(chat main.c)
target_link_libraries(chat PRIVATE llm::llm)
