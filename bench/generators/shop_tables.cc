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
  Table(std::string_view header, uint64_t seed)
      : random_(seed), words_(MakeVocabulary(5'000, random_)), header_(header) {}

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

  std::string_view header_;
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
  explicit Reviews(uint64_t seed)
      : Table("review,product,stars,text,votes", seed), products_(kProductCount, random_.Next()) {}

 private:
  void AppendRow(uint32_t row, std::string& out) override {
    AppendAll(out, row + 1, ",");
    AppendProduct(products_.Next(), out);
    AppendAll(out, ",", 1 + random_.Below(5), ",\"");
    for (uint64_t count = 4 + random_.Below(30); count > 0; --count) {
      const uint64_t roll = random_.Below(100);
      const std::string_view quote = roll < 2 ? "\"\"" : "";
      AppendAll(out, quote, Word(), quote, roll >= 97 ? ".\n" : roll >= 87 ? ", " : " ");
    }
    AppendAll(out, Word(), ".\",");
    AppendAll(out, random_.Below(200));
  }

  // A quarter of the names hold a comma, and half of those a quote as well.
  void AppendProduct(uint32_t product, std::string& out) const {
    const std::string_view brand = words_[1000 + product % 250];
    const std::string_view model = words_[2000 + product / 250];
    if (product % 4 != 3) return AppendAll(out, brand, " ", model);
    AppendAll(out, "\"", brand, ", ", model, product % 8 == 7 ? R"( 12""")" : "\"");
  }

  Zipf products_;
};

}  // namespace

GeneratorPtr MakeOrders(uint64_t seed) { return std::make_unique<Orders>(seed); }

GeneratorPtr MakeCustomers(uint64_t seed) { return std::make_unique<Customers>(seed); }

GeneratorPtr MakeProducts(uint64_t seed) { return std::make_unique<Products>(seed); }

GeneratorPtr MakeReviews(uint64_t seed) { return std::make_unique<Reviews>(seed); }

}  // namespace spillway::bench
