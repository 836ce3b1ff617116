#include "core/workload/npy.h"
#include "tests/workload/examples.h"

#include <cmath>
#include <numeric>

namespace leeway::testing {
namespace {

std::filesystem::path fixture(const std::string& name) {
    return sourcePath("tests/workload/data") / name;
}

Result<Array> load(const std::filesystem::path& file, const std::string& keys = "type = 'f64'") {
    return *LEEWAY_TRY(jobWith("buffers.a = {file = '" + file.string() + "', " + keys + "}")).buffers.at(0).initial;
}

Result<Array> loadBytes(const std::string& name, const std::string& bytes, const std::string& keys = "type = 'f64'") {
    const ScratchFolder folder = must(ScratchFolder::create());
    must(writeFile(folder.path() / name, bytes));
    return load(folder.path() / name, keys);
}

TEST(Npy, ReadsEveryVersionByteOrderAndLayout) {
    std::vector<double> expected(24);
    std::iota(expected.begin(), expected.end(), 0);
    for (const std::string name : {"f4", "f2_version2", "u2_version3", "i8_big_endian", "f8_big_fortran"}) {
        const Array array = must(load(fixture(name + ".npy"), "type = 'bf16'"));
        EXPECT_EQ(array.shape, (Shape{2, 3, 4})) << name;
        EXPECT_EQ(valuesOf(array), expected) << name;
    }
    EXPECT_THAT(valuesOf(must(load(fixture("bool.npy")))), ElementsAre(1, 0, 1));
    EXPECT_THAT(valuesOf(must(load(fixture("scalar.npy")))), ElementsAre(2.5));
}

TEST(Npy, WritesWhatNumPyWrites) {
    const ScratchFolder folder = must(ScratchFolder::create());
    const auto written = [&](const Array& array) {
        must(writeNpy(folder.path() / "a.npy", array));
        return must(readFile(folder.path() / "a.npy"));
    };
    EXPECT_EQ(written(must(readNpy(fixture("wide.npy")))), must(readFile(fixture("wide.npy"))));
    EXPECT_EQ(written(must(load(fixture("f4.npy"), "type = 'bf16'"))), must(readFile(fixture("f4.npy"))));
}

TEST(Npy, SaysWhatIsWrong) {
    EXPECT_THAT(errorOf(load(fixture("complex.npy"))), HasSubstr("NumPy's type '<c8'"));
    EXPECT_THAT(errorOf(load(fixture("records.npy"))), HasSubstr("holds records"));
    EXPECT_THAT(errorOf(load(fixture("objects.npy"))), HasSubstr("Python objects"));
    EXPECT_THAT(errorOf(load(fixture("wide.npy"), "type = 'u64'")), HasSubstr("element [1] is -1, which is outside"));
    EXPECT_THAT(errorOf(load(fixture("scalar.npy"), "type = 'i32'")), HasSubstr("is 2.5, which is not a whole number"));
    EXPECT_THAT(errorOf(load(fixture("f4.npy"), "type = 'f32', shape = [4, 3, 2]")), HasSubstr("has [2, 3, 4]"));
    const std::string whole = must(readFile(fixture("f4.npy")));
    for (std::size_t size = 0; size < whole.size(); size += 5)
        EXPECT_THAT(errorOf(loadBytes("a.npy", whole.substr(0, size))),
                    HasSubstr(size < 12 ? "not a .npy file" : "cut short"));
}

TEST(RawData, IsLittleEndian) {
    EXPECT_THAT(valuesOf(must(loadBytes("a.bin", "\x01\x02\xff\xff", "type = 'i16', shape = [2, 1]"))),
                ElementsAre(513, -1));
    EXPECT_THAT(errorOf(loadBytes("a.bin", "abc", "type = 'i16'")), HasSubstr("not a whole number of i16 values"));
    EXPECT_THAT(errorOf(loadBytes("a.bin", "")), HasSubstr("holds no values"));
}

TEST(Pictures, LoadAsRgb) {
    for (const std::string name :
         {"rgb.png", "rgba.png", "palette.png", "rgba16.png", "interlaced.png", "rgb.bmp", "rgb.ppm"}) {
        const Array picture = must(load(fixture(name)));
        EXPECT_EQ(picture.shape, (Shape{2, 3, 3})) << name;
        EXPECT_THAT(valuesOf(picture), ElementsAre(1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 0.2, 0.4, 0.6, 1, 1, 1)) << name;
    }
    EXPECT_NEAR(must(load(fixture("flat.jpg"), "type = 'u8'")).at(0), 200, 2);
}

TEST(Pictures, LoadAsGreyInTheirOwnDepth) {
    EXPECT_THAT(valuesOf(must(load(fixture("grey.png"), "type = 'i32'"))), ElementsAre(0, 51, 255));
    for (const std::string name : {"grey16.png", "grey16.pgm"}) {
        EXPECT_THAT(valuesOf(must(load(fixture(name), "type = 'u16'"))), ElementsAre(0, 258, 65535)) << name;
        EXPECT_THAT(valuesOf(must(load(fixture(name)))), ElementsAre(0, 258 / 65535.0, 1)) << name;
        EXPECT_THAT(errorOf(load(fixture(name), "type = 'u8'")), HasSubstr("is 258, which is outside the range of u8"));
    }
    EXPECT_THAT(valuesOf(must(loadBytes("a.PGM", "P2\n# 7 by hand\n2 1\n10\n5 10\n"))), ElementsAre(0.5, 1));
}

TEST(Pictures, AreGreyWithAlphaOrAGreyPalette) {
    for (const std::string name : {"luma.bmp", "luma_palette.png", "luma_alpha.png"}) {
        const Array picture = must(load(fixture(name), "type = 'u8'"));
        EXPECT_EQ(picture.shape, (Shape{2, 3})) << name;
        EXPECT_THAT(valuesOf(picture), ElementsAre(76, 150, 29, 0, 93, 255)) << name;
    }
}

TEST(Pictures, TakeTheChannelsThatTheShapeAsksFor) {
    // As Pillow's convert("L") gives them.
    EXPECT_THAT(valuesOf(must(load(fixture("rgb.png"), "type = 'u8', shape = [2, 3]"))),
                ElementsAre(76, 150, 29, 0, 93, 255));
    EXPECT_EQ(must(load(fixture("rgba.png"), "type = 'u8', shape = [2, 3, 4]")).at(3), 128);
    EXPECT_THAT(valuesOf(must(load(fixture("grey.png"), "type = 'u8', shape = [1, 3, 4]"))),
                ElementsAre(0, 0, 0, 255, 51, 51, 51, 255, 255, 255, 255, 255));
}

TEST(Pictures, SayWhatIsWrong) {
    EXPECT_THAT(errorOf(load(fixture("rle.bmp"))), HasSubstr("run-length compression"));
    EXPECT_THAT(errorOf(load(fixture("turned.jpg"), "type = 'u8', shape = [3, 2, 3]")), HasSubstr("EXIF"));
    EXPECT_THAT(errorOf(load(fixture("rgb.png"), "type = 'u8', shape = [3, 2, 3]")), HasSubstr("has [2, 3, 3]"));
    EXPECT_THAT(errorOf(loadBytes("a.png", must(readFile(fixture("rgb.png"))).substr(0, 50))), HasSubstr("cut short"));
    EXPECT_THAT(errorOf(loadBytes("a.pgm", "P5 4 4 255\nabc")), HasSubstr("cut short"));
    EXPECT_THAT(errorOf(loadBytes("a.pgm", "P5 90000 90000 255\n")), HasSubstr("the limit is 67108864"));
}

TEST(TextTables, GiveTheSameValuesHoweverTheyWereSaved) {
    const char* const forms[] = {
        "1.5,-2,3000\n4,0.25,6\n",
        "\uFEFF1.5,-2,3e3\r\n4,.25,+6",
        "1.5, \u22122, 3000\r4, 0.25, 6\r",
        "x,y,z\n\n1.5,-2,3000,\n,,,\n4,0.25,6,\n\n",
        "Run 7; cold, dry\nExported,2024\n\n\"x, in\nmm\",\"the \"\"y\"\"\",z\n1.5,-2,3000\n4,0.25,6\n",
        "\"1.5\",\"-2\",\"3,000\"\n\"4\",\"0.25\",\"6\"\n",
        "\"1,5\",-2,3000\n4,\"0,25\",6\n",
        "sep=;\nx;y;z\n1,5;-2;3.000\n4;0,25;6\n",
        "1,5;-2;3\u00A0000,0\n4;2,5E-01;6\n",
        "x\ty\tz\n1,5\t-2\t3000\n4\t0,25\t6\n",
        "# made by hand, twice\n  1.5   -2  3000\n  4   0.25     6\n",
        "1.5 -2\t3000\n4\t0.25 6\n",
        "1.5,\t-2,\t3000\n4,\t0.25,\t6\n",
        "1,5 -2 3000\n4 0,25 6\n",
        "L\344nge;y;z\r\n1,5;-2;3000\r\n4;0,25;6\r\n",
        "1.5;-2;3\u2019000\n4;0.25;6\n",
        " 1.5D+00 -2.0D+00 3.0D+03\n 4.0d0 0.25D0 6.D0\n",
        ",x,y,z\n0,1.5,-2.0,3000.0\n1,4.0,0.25,6.0\n",
        ",0,1,2\n0,1.5,-2.0,3000.0\n1,4.0,0.25,6.0\n",
        ";x;y;z\nfirst one;1,5;-2;3000\nsecond;4;0,25;6\n",
        "\"\",\"V1\",\"V2\",\"V3\"\n\"1\",1.5,-2,3000\n\"2\",4,0.25,6\n",
        ",x,y,z\n,1.5,-2,3000\n,4,0.25,6\n"};
    for (const char* form : forms) {
        const Result<Array> table = loadBytes("a.csv", form);
        ASSERT_TRUE(table) << form << errorOf(table);
        EXPECT_EQ(table->shape, (Shape{2, 3})) << form;
        EXPECT_THAT(valuesOf(*table), ElementsAre(1.5, -2, 3000, 4, 0.25, 6)) << form;
    }
}

TEST(TextTables, InAnotherEncodingAreExplained) {
    EXPECT_THAT(errorOf(load(fixture("utf16.txt"))), HasSubstr("not as UTF-16"));
    EXPECT_THAT(errorOf(loadBytes("a.csv", "1,5;3\240000\r\n4;6\r\n")), HasSubstr("save the file as UTF-8"));
}

TEST(TextTables, ADoubtIsSettledByASepLineAShapeOrAKey) {
    const auto values = [](const std::string& text, const std::string& keys = "") {
        return valuesOf(must(loadBytes("a.csv", text, "type = 'f64'" + keys)));
    };
    EXPECT_THAT(values("sep=;\n1,5\n2,5\n"), ElementsAre(1.5, 2.5));
    EXPECT_THAT(values("sep=,\r\n1,05\r\n2,06\r\n"), ElementsAre(1, 5, 2, 6));
    EXPECT_THAT(values("Edges\n1,5\n2,5\n", ", shape = [2, 2]"), ElementsAre(1, 5, 2, 5));
    EXPECT_THAT(values("Wert\n1,5\n2,5\n", ", decimal = ','"), ElementsAre(1.5, 2.5));
    EXPECT_THAT(values(",x\n0,7.5\n1,8\n", ", shape = [2, 2]"), ElementsAre(0, 7.5, 1, 8));
    EXPECT_THAT(values(",x\n0,7.5\n1,8\n", ", skip_columns = 0"), ElementsAre(0, 7.5, 1, 8));
    EXPECT_THAT(values(",x\n4,7.5\n9,8\n", ", shape = [2]"), ElementsAre(7.5, 8));
    EXPECT_THAT(values("day;id;x\n2024-01-01;a;7,5\n2024-01-02;b;8\n", ", skip_columns = 2"), ElementsAre(7.5, 8));
    EXPECT_THAT(values("x,notes\n7.5,\n8,\n", ", shape = [2]"), ElementsAre(7.5, 8));
    EXPECT_THAT(values("0,1\n7.5,8.0\n", ", shape = [2, 2]"), ElementsAre(0, 1, 7.5, 8));
    EXPECT_THAT(errorOf(loadBytes("a.csv", "1,5\n2,5\n", "type = 'f64', shape = [2]")), HasSubstr("decimal mark"));
}

TEST(TextTables, KeysSettleWhatTheFileCannot) {
    EXPECT_THAT(valuesOf(must(loadBytes("a.txt", "1,5\n2,25\n", "type = 'f32', decimal = ','"))),
                ElementsAre(1.5, 2.25));
    EXPECT_THAT(valuesOf(must(loadBytes("a.csv", "1,250;2\n", "type = 'f32', decimal = '.'"))), ElementsAre(1250, 2));
    EXPECT_THAT(valuesOf(must(loadBytes("a.csv", "0,1\n7,8\n", "type = 'f32', skip_rows = 1"))), ElementsAre(7, 8));
    EXPECT_EQ(must(loadBytes("a.txt", "1\n2\n3\n4\n", "type = 'u8', shape = [2, 2]")).shape, (Shape{2, 2}));
    EXPECT_TRUE(std::isnan(must(loadBytes("a.txt", "NaN 1\n")).at(0)));
}

TEST(TextTables, NameTheLineOfWhatIsWrongOrInDoubt) {
    const Refusal refusals[] = {{"1,2\n3,x\n", "a.csv:2: 'x' in column 2 is not a number"},
                                {"1,2o\n3,4\n", "a.csv:1: '2o' in column 2 is not a number"},
                                {"1.o\n3\n", "a.csv:1: '1.o' in column 1 is not a number"},
                                {"x\nabout 1.5\n3\n", "a.csv:2: 'about 1.5' in column 1 is not a number"},
                                {"x\n１．５\n3\n", "a.csv:2: '１．５' in column 1 is not a number"},
                                {"#N/A\n3\n", "a.csv:1: '#N/A' in column 1 is not a number"},
                                {"1,,3\n4,5,6\n", "a.csv:1: column 2 is empty"},
                                {"1,2,3\n\n4,5\n", "a.csv:3: this row has 2 columns, but the one on line 1 has 3"},
                                {"name,x\nfirst,1\nsecond,2\n", "a.csv:2: 'first' in column 1 is not a number"},
                                {"1,250;2\n", "a.csv:1: the ',' in '1,250' may mark decimals or thousands"},
                                {"1,5\n2,05\n", "a.csv:2: the comma in '2,05' may be a decimal mark or a separator"},
                                {"1,5;2.5\n", "'2.5' in column 2 is not a number"},
                                {"Wert\n1,5\n2,5\n", "a.csv:2: the comma in '1,5' may be a decimal mark"},
                                {",x\n4,7.5\n9,8\n", "a.csv:1: column 1 has no heading"},
                                {"\"x\" \"y\"\n\"1\" 5 6\n\"2\" 7 8\n", "a.csv:1: column 1 has no heading"},
                                {",x,y\n0,5,6\n1,7,z\n", "a.csv:3: 'z' in column 3 is not a number"},
                                {",x\n0,5.5\n1,\n2,7\n", "a.csv:3: column 2 is empty"},
                                {"x\n1.0\n\"\"\n3.0\n", "a.csv:3: column 1 is empty"},
                                {"x,y,z\n1.5,2,\n3,4,\n", "a.csv:1: column 3 has a heading, but no values"},
                                {"0,1\n7.5,8.0\n", "a.csv:1: this row counts from 0"},
                                {"x,y\n", "holds no row of numbers"},
                                {std::string("1\0", 2), "not UTF-8"}};
    for (const auto& [text, words] : refusals)
        EXPECT_THAT(errorOf(loadBytes("a.csv", text)), HasSubstr(words));
    EXPECT_THAT(errorOf(loadBytes("a.csv", "1\n300\n", "type = 'u8'")), HasSubstr("a.csv:2: column 1 is 300"));
    EXPECT_THAT(errorOf(loadBytes("a.csv", "1,2,3\n4,5,6\n", "type = 'u8', shape = [3, 2]")), HasSubstr("has [2, 3]"));
}

TEST(DataFiles, OfAnotherFormatAreNamedAsSuch) {
    const std::string archive = must(readFile(fixture("arrays.npz")));
    EXPECT_THAT(errorOf(load(fixture("arrays.npz"))), HasSubstr("save one array with numpy.save"));
    EXPECT_THAT(errorOf(load(fixture("rgb.tif"))), HasSubstr("save the picture as PNG"));
    EXPECT_THAT(errorOf(loadBytes("a.npy", archive)), HasSubstr("a zip archive"));
    EXPECT_THAT(errorOf(loadBytes("a.csv", archive)), HasSubstr("a zip archive"));
    EXPECT_THAT(errorOf(loadBytes("a.png", must(readFile(fixture("rgb.tif"))))), HasSubstr("a TIFF picture"));
    EXPECT_THAT(errorOf(loadBytes("a.bin", must(readFile(fixture("f4.npy"))))), HasSubstr("is a .npy file"));
    EXPECT_THAT(errorOf(loadBytes("a.png", "version https://git-lfs.github.com/spec/v1\n")), HasSubstr("git lfs pull"));
}

TEST(DataFiles, ThatAnotherSystemWouldFindAreExplained) {
    const ScratchFolder folder = must(ScratchFolder::create());
    must(writeFile(folder.path() / "Data/cafe\u0301.csv", "1"));
    const Refusal refusals[] = {{"data/cafe\u0301.csv", "did you mean 'Data'?"},
                                {"Data/caf\u00E9.csv", "accents are encoded in another way"},
                                {"Data\\a.csv", "with / in place of \\"},
                                {"C:\\Data\\a.csv", "Windows drive"},
                                {"C:/Data/a.csv", "Windows drive"},
                                {"~/a.csv", "only a shell knows ~"},
                                {"Data/tea.csv", "relative to the workload's folder"}};
    for (const auto& [name, words] : refusals)
        EXPECT_THAT(errorOf(load(folder.path() / name)), HasSubstr(words));
}

TEST(WorkloadText, FromAWordProcessorIsExplained) {
    const Refusal refusals[] = {{"params.n = “4”", "a curly quote (“)"},
                                {"params.n\u00A0= 4", "a no-break space"},
                                {"params.n = '4 − 1'", "a typeset minus"},
                                {"options = ['–O3']", "an en dash"},
                                {"params.n = 1,5 # it’s a comment", "decimals take a point"}};
    for (const auto& [text, words] : refusals)
        EXPECT_THAT(errorOf(workloadWith(text)), ::testing::AllOf(HasSubstr("w.toml:3"), HasSubstr(words)));
    EXPECT_THAT(errorOf(parseWorkload(must(readFile(fixture("utf16.txt"))), "w.toml")), HasSubstr("is UTF-16"));
}

} // namespace
} // namespace leeway::testing
