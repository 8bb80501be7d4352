#include <utility>

#include "kinds.h"
#include "log_clock.h"
#include "random.h"
#include "text.h"

namespace spillway::bench {
namespace {

constexpr uint32_t kProductCount = 50'000;

// A CSV file whose first record is its header.
class Table : public Generator {
 protected:
  Table(std::string header, uint64_t seed)
      : random_(seed), words_(MakeVocabulary(5'000, random_)), header_(std::move(header)) {}

  std::string_view Word() { return words_[random_.Below(words_.size())]; }

  void AppendPrice(std::string& out) {
    const uint64_t cents = 99 + random_.Below(50'000);
    AppendAll(out, cents / 100, ".", Padded{cents % 100, 2});
  }

  Random random_;
  std::vector<std::string> words_;

 private:
  virtual void AppendRow(uint32_t row, std::string& out) = 0;

  void AppendRecord(std::string& out) final {
    record_count_ == 0 ? AppendAll(out, header_) : AppendRow(record_count_ - 1, out);
    ++record_count_;
    out += '\n';
  }

  std::string header_;
  uint32_t record_count_ = 0;
};

class Orders final : public Table {
 public:
  explicit Orders(uint64_t seed)
      : Table("order,time,customer_id,product_id,quantity,total", seed),
        products_(kProductCount, random_.Next()) {}

 private:
  void AppendRow(uint32_t row, std::string& out) override {
    // Customers arrive as the orders do, so most orders match in files of any one size.
    const auto customer = static_cast<uint32_t>(random_.Below(1 + row * uint64_t{3} / 5));
    clock_.NextRecord(random_);
    AppendAll(out, row + 1, ",", clock_.iso_text(), ",", Scramble(customer), ",",
              Scramble(products_.Next()), ",", 1 + random_.Below(9), ",");
    AppendPrice(out);
  }

  Zipf products_;
  LogClock clock_;
};

class Customers final : public Table {
 public:
  explicit Customers(uint64_t seed) : Table("id,name,email,street,city,phone", seed) {}

 private:
  void AppendRow(uint32_t row, std::string& out) override {
    const std::string_view first_name = Word();
    const std::string_view last_name = Word();
    AppendAll(out, Scramble(row), ",", first_name, " ", last_name, ",", first_name, ".", last_name,
              "@example.com,", 1 + random_.Below(400));
    AppendAll(out, " ", Word(), " street,");
    AppendAll(out, Word(), ",");
    AppendAll(out, 13'000'000'000 + random_.Below(1'000'000'000));
  }
};

class Products final : public Table {
 public:
  explicit Products(uint64_t seed) : Table("id,name,category,price", seed) {}

 private:
  void AppendRow(uint32_t row, std::string& out) override {
    AppendAll(out, Scramble(row), ",", Word());
    AppendAll(out, " ", Word(), ",", words_[100 + row % 40], ",");
    AppendPrice(out);
  }
};

class Reviews final : public Table {
 public:
  Reviews(uint64_t seed, bool always_escapes)
      : Table("review,product,stars,text,votes", seed),
        products_(kProductCount, random_.Next()),
        always_escapes_(always_escapes) {}

 private:
  void AppendRow(uint32_t row, std::string& out) override {
    AppendAll(out, row + 1, ",");
    AppendProduct(products_.Next(), out);
    AppendAll(out, ",", 1 + random_.Below(5), ",\"");
    for (uint64_t count = 4 + random_.Below(30); count > 0; --count) {
      const uint64_t roll = random_.Below(100);
      const std::string_view quote = roll < 2 || (always_escapes_ && count == 3) ? "\"\"" : "";
      AppendAll(out, quote, Word(), quote, roll >= 97 ? ".\n" : roll >= 87 ? ", " : " ");
    }
    AppendAll(out, Word(), ".\",");
    AppendAll(out, random_.Below(200));
  }

  // A quarter of the names hold a comma, and half of those a quote as well.
  void AppendProduct(uint32_t product, std::string& out) const {
    const std::string_view brand = words_[1000 + product % 250];
    const std::string_view model = words_[2000 + product / 250];
    if (always_escapes_) return AppendAll(out, "\"", brand, R"( "")", model, R"(""")");
    if (product % 4 != 3) return AppendAll(out, brand, " ", model);
    AppendAll(out, "\"", brand, ", ", model, product % 8 == 7 ? R"( 12""")" : "\"");
  }

  Zipf products_;
  bool always_escapes_;
};

class Payments final : public Table {
 public:
  explicit Payments(uint64_t seed) : Table("payment,time,shop,amount,fee", seed) {}

 private:
  void AppendRow(uint32_t row, std::string& out) override {
    clock_.NextRecord(random_);
    const std::string_view second = clock_.iso_text();
    AppendAll(out, row + 1, ",", second.substr(0, second.size() - 1), ".",
              Padded{random_.Below(1000), 3}, "Z,");
    AppendAll(out, words_[random_.Below(1000)], ",");
    if (random_.Below(5) == 0) out += '-';
    AppendAmount(100'000, out);
    out += ',';
    AppendAmount(10, out);
  }

  void AppendAmount(uint64_t limit, std::string& out) {
    constexpr uint64_t kPowers[] = {1, 10, 100, 1000, 10'000};
    AppendAll(out, random_.Below(limit));
    const size_t places = random_.Below(std::size(kPowers));
    if (places != 0) AppendAll(out, ".", Padded{random_.Below(kPowers[places]), places});
  }

  LogClock clock_;
};

// Every third column holds words, the first of them q3.
class Survey final : public Table {
 public:
  explicit Survey(uint64_t seed) : Table(Header(), seed) {}

 private:
  static constexpr uint64_t kColumns = 100;

  static std::string Header() {
    std::string header = "q1";
    for (uint64_t column = 2; column <= kColumns; ++column) AppendAll(header, ",q", column);
    return header;
  }

  void AppendRow(uint32_t row, std::string& out) override {
    AppendAll(out, row + 1);
    for (uint64_t column = 2; column <= kColumns; ++column) {
      out += ',';
      if (column % 3 == 0) {
        out += Word();
      } else if (random_.Below(10) != 0) {
        AppendAll(out, random_.Below(uint64_t{10} << column % 16));
      }
    }
  }
};

}  // namespace

GeneratorPtr MakeOrders(uint64_t seed) { return std::make_unique<Orders>(seed); }

GeneratorPtr MakeCustomers(uint64_t seed) { return std::make_unique<Customers>(seed); }

GeneratorPtr MakeProducts(uint64_t seed) { return std::make_unique<Products>(seed); }

GeneratorPtr MakeReviews(uint64_t seed) { return std::make_unique<Reviews>(seed, false); }

GeneratorPtr MakeEscapedReviews(uint64_t seed) { return std::make_unique<Reviews>(seed, true); }

GeneratorPtr MakePayments(uint64_t seed) { return std::make_unique<Payments>(seed); }

GeneratorPtr MakeSurvey(uint64_t seed) { return std::make_unique<Survey>(seed); }

}  // namespace spillway::bench
