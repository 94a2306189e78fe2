//===- SupportTest.cpp - Tests of files and guarded runs ------------------===//

#include "Matchers.h"
#include "Support/Guard.h"
#include "Support/Input.h"
#include "Support/Output.h"
#include "llvm/Support/FileSystem.h"

#include <csignal>

using namespace llvm;
using namespace gpuatomic;
using namespace gpuatomic::test;
namespace fs = llvm::sys::fs;

namespace {
class Files : public testing::Test {
protected:
  void SetUp() override {
    ASSERT_FALSE(fs::createUniqueDirectory("files", root));
  }
  void TearDown() override { EXPECT_FALSE(fs::remove_directories(root)); }
  std::string path(StringRef name) const { return (root + "/" + name).str(); }
  int countFiles() const {
    std::error_code code;
    int count = 0;
    for (fs::directory_iterator it(root, code), end; it != end;
         it.increment(code))
      ++count;
    return count;
  }

  SmallString<128> root;
};
} // namespace

TEST_F(Files, NothingChangesBeforeTheCommit) {
  EXPECT_ACCEPTED(writeFile(path("old"), "before"));
  {
    OutputFiles files;
    EXPECT_ACCEPTED(files.add(path("old"), {"after"}));
    EXPECT_ACCEPTED(files.add(path("new"), {"after"}));
    EXPECT_REFUSED(files.add(path("no/folder"), {"after"}), "No such file");
  }
  EXPECT_EQ(valueOf(readFile(path("old"))), "before");
  EXPECT_EQ(countFiles(), 1);
}

TEST_F(Files, ReplacingKeepsLinksAndPermissions) {
  EXPECT_ACCEPTED(writeFile(path("real"), "before"));
  ASSERT_FALSE(
      fs::setPermissions(path("real"), fs::owner_read | fs::owner_write));
  ASSERT_FALSE(fs::create_link(path("real"), path("link")));
  EXPECT_ACCEPTED(writeFile(path("link"), "after"));
  EXPECT_EQ(valueOf(readFile(path("real"))), "after");
  EXPECT_EQ(*fs::getPermissions(path("real")),
            fs::owner_read | fs::owner_write);
}

TEST_F(Files, ADescriptorIsWrittenInPlace) {
  FILE *unnamed = std::tmpfile();
  std::string name = "/dev/fd/" + std::to_string(fileno(unnamed));
  EXPECT_ACCEPTED(writeFile(name, "after"));
  EXPECT_EQ(valueOf(readFile(name)), "after");
  std::fclose(unnamed);
}

TEST_F(Files, ReadingStopsAtTheLimit) {
  EXPECT_ACCEPTED(writeFile(path("five"), "12345"));
  EXPECT_ACCEPTED(readFile(path("five"), 5));
  EXPECT_REFUSED(readFile(path("five"), 4), "limit of 4 bytes");
  EXPECT_REFUSED(readFile("/dev/zero", 1 << 20), "limit of 1 MiB");
  EXPECT_REFUSED(readFile(root), "Is a directory");
}

TEST(Text, ByteOrderMarksGo) {
  EXPECT_EQ(decodeText("\xEF\xBB\xBFok"), "ok");
  EXPECT_EQ(decodeText(std::string("\xFF\xFEo\0k\0", 6)), "ok");
  EXPECT_EQ(decodeText("ML\xEFR"), "ML\xEFR");
}

/// Runs `body` guarded as the last act of a death test's process.
static void guard(function_ref<int()> body) {
  std::_Exit(runGuarded("tool", [&] {
    setActivity("working");
    return body();
  }));
}

TEST(GuardDeathTest, EveryEndIsZeroOrOne) {
  using testing::ExitedWithCode;
  EXPECT_EXIT(guard([] { return 0; }), ExitedWithCode(0), "");
  EXPECT_EXIT(guard([] { return 7; }), ExitedWithCode(1), "");
  EXPECT_EXIT(guard([] { return raise(SIGABRT); }), ExitedWithCode(1),
              "Aborted. while working");
  EXPECT_EXIT(guard([] { return raise(SIGTERM); }), ExitedWithCode(1),
              "interrupted");
  EXPECT_EXIT(guard([] { return raise(SIGKILL); }), ExitedWithCode(1),
              "Killed. while working");
  EXPECT_EXIT(guard([]() -> int { std::exit(0); }), ExitedWithCode(1),
              "a library ended the process while working");
}
