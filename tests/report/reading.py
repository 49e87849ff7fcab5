import base64
import json
import re
import zlib


def data_of(page):
    return json.loads(zlib.decompress(base64.b64decode(re.search(r'id="data"[^>]*>([^<]*)', page)[1])))
