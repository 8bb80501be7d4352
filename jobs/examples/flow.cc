// Sums by key, with a struct as the value and a combiner. The job itself is in flow.h.
#include "flow.h"

#include "examples.h"
#include "fields.h"

namespace spillway::jobs {

void MapTraffic(std::string_view line, Emitter<std::string_view, Traffic>& emit) {
  const Fields fields(line, "id, phone, ip, [host], up, down, status");
  if (fields.is_blank()) return;
  if (fields.size() < 6) fields.RejectLayout();

  // A missing host may leave any number of empty fields, so the numbers are found from the end.
  // An extra column would shift them; it shows as a second host, or a number in the host's place.
  const std::size_t up = fields.size() - 3;
  for (std::size_t index = 3, hosts = 0; index < up; ++index) {
    if (fields[index].empty()) continue;
    const bool is_number = std::ranges::all_of(
        fields[index], [](char letter) { return letter >= '0' && letter <= '9'; });
    if (is_number || ++hosts > 1) fields.RejectLayout();
  }
  const std::string_view phone = fields.Text(1, "phone");
  emit(phone, {fields.WholeNumber(up, "up"), fields.WholeNumber(up + 1, "down")});
}

int FlowMain(int argc, char** argv) {
  return Main(FlowJob(), argc, argv,
              {.name = "spillway example flow",
               .description = "Totals each phone's traffic.\n\n"
                              "Reads:  id, phone, ip, [host], up, down, status (tab-separated)\n"
                              "Prints: phone, total up, total down, their sum, by phone",
               .examples = "spillway example flow examples/traffic.tsv\n"
                           "spillway example flow --max-skipped 100 -o totals.tsv logs/"});
}

}  // namespace spillway::jobs
