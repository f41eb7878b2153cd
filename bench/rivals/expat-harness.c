// What a maintainer would write for libFuzzer: a new parser for each input, with the handlers that node-expat
// sets.
#include <expat.h>
#include <stddef.h>
#include <stdint.h>

static void Ignore(void) {}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  XML_Parser parser = XML_ParserCreate(NULL);
  XML_SetElementHandler(parser, (XML_StartElementHandler)Ignore, (XML_EndElementHandler)Ignore);
  XML_SetCharacterDataHandler(parser, (XML_CharacterDataHandler)Ignore);
  XML_SetCdataSectionHandler(parser, (XML_StartCdataSectionHandler)Ignore,
                             (XML_EndCdataSectionHandler)Ignore);
  XML_SetProcessingInstructionHandler(parser, (XML_ProcessingInstructionHandler)Ignore);
  XML_SetCommentHandler(parser, (XML_CommentHandler)Ignore);
  XML_SetXmlDeclHandler(parser, (XML_XmlDeclHandler)Ignore);
  XML_SetEntityDeclHandler(parser, (XML_EntityDeclHandler)Ignore);
  XML_Parse(parser, (const char*)data, (int)size, 1);
  XML_ParserFree(parser);
  return 0;
}
