#include <functional>
#include <iostream>

#include <spillway/records.h>
#include <spillway/spillway.h>

int main(int, char** argv) {
  spillway::RecordReader log(argv[1], {.where = {"path~^/a"}});
  const spillway::TextField status = log.Text("status");
  const spillway::NumberField bytes = log.Number("bytes");
  const auto job = spillway::Map<std::string_view, spillway::Decimal>(
      [=](spillway::Row row, auto& emit) { emit(row[status], row[bytes]); });
  for (const auto& [code, total] : spillway::Collect(job.Combine(std::plus{}), log.rows())) {
    std::cout << code << ' ' << spillway::ToText(total) << '\n';
  }
}
