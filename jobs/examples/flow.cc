// Sums by key, with a struct as the value and a combiner. The job itself is in flow.h.
#include "flow.h"

#include "examples.h"
#include "fields.h"

namespace spillway::jobs {
namespace {

bool IsNumber(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char c) { return c >= '0' && c <= '9'; });
}

// With the host optional, the number of fields cannot show that one is missing or extra. A number
// in the place of an address does, and so does a second host.
bool HasFieldsInPlace(const Fields& fields) {
  if (fields.size() < 6) return false;
  int hosts = 0;
  for (std::size_t index = 3; index < fields.size() - 3; ++index) {
    if (IsNumber(fields[2]) || IsNumber(fields[index])) return false;
    if (!fields[index].empty()) ++hosts;
  }
  return hosts <= 1;
}

}  // namespace

void MapTraffic(std::string_view line, Emitter<std::string_view, Traffic>& emit) {
  const Fields fields(line, "id, phone, ip, [host], up, down, status");
  if (fields.is_blank()) return;
  if (!HasFieldsInPlace(fields)) fields.RejectLayout();
  const std::string_view phone = fields.Text(1, "phone");
  // An address has slipped into its place, or a spreadsheet has rounded it to 1.36E+10.
  if (phone.contains('.')) fields.Reject("the phone has a point in it");

  // A missing host may leave any number of empty fields, so the numbers are found from the end.
  const std::size_t up = fields.size() - 3;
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
