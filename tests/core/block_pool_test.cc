#include "core/block_pool.h"

#include <gtest/gtest.h>

#include <cstring>
#include <random>
#include <span>

namespace crawlsight {
namespace {

constexpr size_t megabyte = 1 << 20;

TEST(BlockPool, NoTwoBlocksOverlap) {
  static BlockPool pool;
  std::mt19937 random(1);
  std::array<std::span<char>, 40> blocks;
  for (int round = 0; round < 2000; ++round) {
    const size_t number = random() % blocks.size();
    std::span<char>& block = blocks[number];
    if (!block.empty()) {
      for (size_t at = 0; at < block.size(); at += BlockPool::unit) ASSERT_EQ(block[at], static_cast<char>(number));
      ASSERT_TRUE(pool.give_back(block.data()));
    }
    const size_t size = BlockPool::smallest + random() % (round % 50 == 0 ? 3 * megabyte : megabyte / 4);
    block = {static_cast<char*>(pool.take(size, BlockPool::capacity)), size};
    ASSERT_NE(block.data(), nullptr);
    std::memset(block.data(), static_cast<int>(number), size);
  }
}

TEST(BlockPool, JoinsWhatIsGivenBackAndStaysWithinItsLimit) {
  static BlockPool pool;
  std::array<void*, 4> blocks{};
  for (void*& block : blocks) ASSERT_NE(block = pool.take(megabyte, 4 * megabyte), nullptr);
  EXPECT_EQ(pool.take(BlockPool::smallest, 4 * megabyte), nullptr);
  pool.give_back(blocks[1]);
  pool.give_back(blocks[2]);
  EXPECT_EQ(pool.take(2 * megabyte, 4 * megabyte), blocks[1]);
}

TEST(BlockPool, LeavesOtherSizesAndAddressesAlone) {
  static BlockPool pool;
  EXPECT_FALSE(pool.give_back(nullptr));
  EXPECT_EQ(pool.take(BlockPool::smallest - 1, BlockPool::capacity), nullptr);
  EXPECT_EQ(pool.take(BlockPool::largest + 1, BlockPool::capacity), nullptr);
  ASSERT_NE(pool.take(BlockPool::largest, BlockPool::capacity), nullptr);
  EXPECT_FALSE(pool.give_back(nullptr));
  EXPECT_FALSE(pool.give_back(&pool));
}

}  // namespace
}  // namespace crawlsight
