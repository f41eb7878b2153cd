import { lines, type Format } from './format.js';

export const XML: Format = {
  extension: 'xml',
  samples: lines(String.raw`
<?xml version="1.0" encoding="UTF-8"?><root id="1"><item name="a">text</item><item name="b"/></root>
<a xmlns="urn:a" xmlns:b="urn:b" xml:lang="en" xml:space="preserve"><b:c b:d="1"> <e xmlns=""/> </b:c></a>
<?target data?><!-- note --><a b='&quot;'>x &lt; &amp; &#65; &#x20AC; é<![CDATA[<raw>]]><!-- c --><?p q?><b/>y</a>
<!DOCTYPE a [<!ELEMENT a (b+,(c|d)*)><!ELEMENT b (#PCDATA|c)*><!ELEMENT c EMPTY><!ELEMENT d ANY>]><a><b>x</b><c/></a>
<!DOCTYPE a [<!ATTLIST a id ID #REQUIRED to IDREF #IMPLIED kind (x|y) "x" v CDATA #FIXED "1">]><a id="i" to="i"/>
<!DOCTYPE a [<!ENTITY e "text"><!ENTITY f "<b>&e;</b>"><!ENTITY % p "<!ENTITY g 'h'>">%p;<!NOTATION n PUBLIC "n">]><a c="&e;">&f;&g;</a>
<?xml version="1.0" encoding="ISO-8859-1" standalone="yes"?><a><b><c><d>1</d><d>2</d></c></b></a>
<s:schema xmlns:s="http://www.w3.org/2001/XMLSchema"><s:element name="root"><s:complexType><s:sequence><s:element name="item" type="s:string" maxOccurs="9"/></s:sequence><s:attribute name="id" type="s:int"/></s:complexType></s:element></s:schema>
`),
};

export const SVG: Format = {
  extension: 'svg',
  samples: lines(String.raw`
<svg xmlns="http://www.w3.org/2000/svg" width="8" height="8"><rect x="1" y="1" width="4" height="4" rx="1" fill="red"/></svg>
<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16" preserveAspectRatio="xMidYMid slice"><circle cx="8" cy="8" r="4"/><ellipse rx="3" ry="2"/><line x2="9" y2="9" stroke="#00f"/><polygon points="0,0 4,0 2,3"/><polyline points="1,1 2,5 7,3"/></svg>
<svg xmlns="http://www.w3.org/2000/svg" width="16" height="16"><path d="M1 1L5 1H7V4C8 5 9 6 7 8S4 9 3 8Q1 7 2 5T1 3A2 2 30 1 0 1 1zm2 2l1 1" fill-rule="evenodd" stroke="green" stroke-width="2" stroke-dasharray="2 1" stroke-linecap="round" stroke-linejoin="bevel"/></svg>
<svg xmlns="http://www.w3.org/2000/svg" width="8" height="8"><defs><linearGradient id="a" x2="1" spreadMethod="reflect"><stop offset="0" stop-color="red"/><stop offset="1" stop-opacity="0.5"/></linearGradient><radialGradient id="b" href="#a" r="50%"/></defs><rect width="8" height="8" fill="url(#a)" stroke="url(#b)"/></svg>
<svg xmlns="http://www.w3.org/2000/svg" width="8" height="8"><symbol id="a" viewBox="0 0 2 2"><rect width="1" height="1"/></symbol><g transform="translate(1 1) rotate(30) scale(2) skewX(5) matrix(1 0 0 1 0 0)" opacity="0.5"><use href="#a" width="4" height="4"/></g></svg>
<svg xmlns="http://www.w3.org/2000/svg" width="8" height="8"><clipPath id="a"><circle r="6"/></clipPath><mask id="b"><rect width="4" height="8" fill="white"/></mask><pattern id="c" width="2" height="2" patternUnits="userSpaceOnUse"><circle r="1"/></pattern><rect width="8" height="8" clip-path="url(#a)" mask="url(#b)" fill="url(#c)"/></svg>
<svg xmlns="http://www.w3.org/2000/svg" width="8" height="8"><filter id="a"><feGaussianBlur stdDeviation="1" result="b"/><feOffset dx="1"/><feColorMatrix type="saturate" values="0.5"/><feMorphology radius="1"/><feConvolveMatrix order="2" kernelMatrix="1 0 0 1"/><feTurbulence baseFrequency="0.1"/><feComposite in2="b" operator="xor"/><feBlend in2="b" mode="multiply"/></filter><rect width="4" height="4" filter="url(#a)"/></svg>
<svg xmlns="http://www.w3.org/2000/svg" width="2em" height="5mm"><style>.a{fill:blue}</style><marker id="m" orient="auto"><circle r="1"/></marker><path id="p" d="M0 9L9 9" marker-end="url(#m)"/><text class="a" y="9" font-size="8" text-anchor="middle">a<tspan dx="1">b</tspan><textPath href="#p">c</textPath></text></svg>
`),
};

export const HTML: Format = {
  extension: 'html',
  samples: lines(String.raw`
<!DOCTYPE html><html lang="en"><head><title>a</title></head><body><h1 id="a">b</h1><p class="c">d<br>e</p></body></html>
<head><meta charset="utf-8"><link rel="stylesheet" href="a.css"><style>p { color: red }</style><script>if (1 < 2) a("</p>")</script></head>
<table><caption>a</caption><colgroup><col span="2"></colgroup><thead><tr><th>b</th></tr></thead><tr><td colspan="2">c<td>d</table>
<form action="a"><label for="b">c</label><input id=b value='1' disabled><select><option selected>d<option>e</select><textarea>f</textarea><button>g</button></form>
<ul><li><a href="#a">b</a><li><b><i>c</b></i></ul><dl><dt>d<dd>e</dl><pre> f </pre><!-- g -->&nbsp;&copy;&#233;&#x1F600;
<div style="margin:0" data-a="b"><img src="a.png" alt=""><template><p>c</p></template><svg><circle r="1"/></svg><math><mi>x</mi></math><noscript>d</noscript><video><source src="e"></video></div>
`),
};
